name: test
entity_types:
  Person: {labels: [Person]}
  Organization: {labels: [Organization]}
  Bank: {parent: Organization}
  Place: {labels: [Place]}
  Other: {labels: [Other]}
relations:
  born_in: {labels: [born_in], domain: [Person], range: [Place]}
  born: {labels: [born], domain: [Person], literal: date, single_valued: true, identifying: true}
  citizen: {labels: [citizen], domain: [Person], range: [Place]}
  spouse: {labels: [spouse], domain: [Person], range: [Person], symmetric: true}
  works_for: {labels: [works_for], inverse_labels: [employs], domain: [Person], range: [Organization]}
  based_in: {labels: [based_in], domain: [Organization], range: [Place], single_valued: true}
  founded: {labels: [founded], domain: [Organization], literal: date, single_valued: true}
  located_in: {labels: [in], domain: [Place, Organization, Other], range: [Place]}
  speaks: {labels: [speaks], domain: [Person], range: [Other, Place]}
  owned_by: {labels: [owned_by], domain: [Organization], range: [Organization, Person], threshold: 0.8}
  staff: {labels: [staff], domain: [Organization], literal: number}
  made_by: {labels: [made_by], domain: [Other], range: [Person, Organization]}
