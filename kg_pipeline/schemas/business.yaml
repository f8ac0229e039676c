# Companies and their people, from the labels of the `general` model. Copy it to start a schema of your own.
name: business

entity_types:
  Party: {}  # anyone who can own or found a company
  Person: {iri: "https://schema.org/Person", parent: Party, labels: [Person]}
  Company: {iri: "https://schema.org/Corporation", parent: Party, labels: [Organization]}
  Location: {iri: "https://schema.org/Place", labels: [Place]}
  Product: {iri: "https://schema.org/Product", labels: [Other]}

relations:
  works_for:
    iri: https://schema.org/worksFor
    labels: [P108]
    domain: [Person]
    range: [Company]
    inverse: employs
  leads:
    inverse_labels: [P169, P488]  # chief executive and chairperson, which the model reads from the company
    domain: [Person]
    range: [Company]
    inverse: led_by
  founded:
    inverse_labels: [P112]
    domain: [Party]
    range: [Company]
    inverse: founded_by
  owns:
    inverse_labels: [P127, P749]
    domain: [Party]
    range: [Company]
    inverse: owned_by
  makes:
    inverse_labels: [P176, P178]
    domain: [Company]
    range: [Product]
    inverse: made_by
  based_in:
    labels: [P159]
    domain: [Company]
    range: [Location]
  listed_on:
    labels: [P414]
    domain: [Company]
    range: [Company]
  founding_date:
    iri: https://schema.org/foundingDate
    labels: [P571]
    domain: [Company]
    literal: date
    single_valued: true
