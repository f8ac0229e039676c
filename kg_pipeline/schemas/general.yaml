# The default schema: Wikidata's properties, for the labels of the `general` model.
name: general

entity_types:
  Person: {iri: "https://schema.org/Person", labels: [Person]}
  Organization: {iri: "https://schema.org/Organization", labels: [Organization]}
  Place: {iri: "https://schema.org/Place", labels: [Place]}
  Other: {labels: [Other]}  # works, products, events, awards

relations:
  place_of_birth:
    iri: http://www.wikidata.org/prop/direct/P19
    labels: [P19]
    domain: [Person]
    range: [Place]
  place_of_death:
    iri: http://www.wikidata.org/prop/direct/P20
    labels: [P20]
    domain: [Person]
    range: [Place]
  date_of_birth:
    iri: http://www.wikidata.org/prop/direct/P569
    labels: [P569]
    domain: [Person]
    literal: date
    single_valued: true
    identifying: true
  date_of_death:
    iri: http://www.wikidata.org/prop/direct/P570
    labels: [P570]
    domain: [Person]
    literal: date
    single_valued: true
  country_of_citizenship:
    iri: http://www.wikidata.org/prop/direct/P27
    labels: [P27]
    domain: [Person]
    range: [Place]
  residence:
    iri: http://www.wikidata.org/prop/direct/P551
    labels: [P551]
    domain: [Person]
    range: [Place]
  spouse:
    iri: http://www.wikidata.org/prop/direct/P26
    labels: [P26]
    domain: [Person]
    range: [Person]
    symmetric: true
  sibling:
    iri: http://www.wikidata.org/prop/direct/P3373
    labels: [P3373]
    domain: [Person]
    range: [Person]
    symmetric: true
  child:
    iri: http://www.wikidata.org/prop/direct/P40
    labels: [P40]
    domain: [Person]
    range: [Person]
    inverse: parent
  educated_at:
    iri: http://www.wikidata.org/prop/direct/P69
    labels: [P69]
    domain: [Person]
    range: [Organization, Place]
  employer:
    iri: http://www.wikidata.org/prop/direct/P108
    labels: [P108]
    domain: [Person]
    range: [Organization]
    inverse: employee
  member_of:
    iri: http://www.wikidata.org/prop/direct/P463
    labels: [P463]
    domain: [Person, Organization, Place]
    range: [Organization, Other]
    inverse: member
  political_party:
    iri: http://www.wikidata.org/prop/direct/P102
    labels: [P102]
    domain: [Person]
    range: [Organization]
  sports_team:
    iri: http://www.wikidata.org/prop/direct/P54
    labels: [P54]
    domain: [Person]
    range: [Organization, Place]
  military_branch:
    iri: http://www.wikidata.org/prop/direct/P241
    labels: [P241]
    domain: [Person, Organization]
    range: [Organization]
  award_received:
    iri: http://www.wikidata.org/prop/direct/P166
    labels: [P166]
    domain: [Person, Organization, Other]
    range: [Other, Organization]
  religion:
    iri: http://www.wikidata.org/prop/direct/P140
    labels: [P140]
    range: [Organization, Other]
  notable_work:
    iri: http://www.wikidata.org/prop/direct/P800
    labels: [P800]
    domain: [Person, Organization]
    range: [Other]
  chief_executive:
    iri: http://www.wikidata.org/prop/direct/P169
    labels: [P169]
    domain: [Organization]
    range: [Person]
  chairperson:
    iri: http://www.wikidata.org/prop/direct/P488
    labels: [P488]
    domain: [Organization]
    range: [Person]
  founded_by:
    iri: http://www.wikidata.org/prop/direct/P112
    labels: [P112]
    domain: [Organization, Place, Other]
    range: [Person, Organization]
  inception:
    iri: http://www.wikidata.org/prop/direct/P571
    labels: [P571]
    domain: [Organization, Place, Other]
    literal: date
    single_valued: true
  headquarters:
    iri: http://www.wikidata.org/prop/direct/P159
    labels: [P159]
    domain: [Organization]
    range: [Place]
  parent_organization:
    iri: http://www.wikidata.org/prop/direct/P749
    labels: [P749]
    domain: [Organization]
    range: [Organization]
    inverse: subsidiary
  owned_by:
    iri: http://www.wikidata.org/prop/direct/P127
    labels: [P127]
    domain: [Organization, Place, Other]
    range: [Person, Organization]
    inverse: owner_of
  operator:
    iri: http://www.wikidata.org/prop/direct/P137
    labels: [P137]
    domain: [Organization, Place, Other]
    range: [Organization]
  stock_exchange:
    iri: http://www.wikidata.org/prop/direct/P414
    labels: [P414]
    domain: [Organization]
    range: [Organization]
  league:
    iri: http://www.wikidata.org/prop/direct/P118
    labels: [P118]
    domain: [Person, Organization]
    range: [Organization, Other]
  jurisdiction:
    iri: http://www.wikidata.org/prop/direct/P1001
    labels: [P1001]
    domain: [Organization, Other]
    range: [Place]
  located_in:
    iri: http://www.wikidata.org/prop/direct/P131
    labels: [P131]
    domain: [Place, Organization]
    range: [Place]
    inverse: contains
  country:
    iri: http://www.wikidata.org/prop/direct/P17
    labels: [P17]
    domain: [Place, Organization, Other]
    range: [Place]
  capital:
    iri: http://www.wikidata.org/prop/direct/P36
    labels: [P36]
    domain: [Place]
    range: [Place]
    inverse: capital_of
  head_of_state:
    iri: http://www.wikidata.org/prop/direct/P35
    labels: [P35]
    domain: [Place]
    range: [Person]
  head_of_government:
    iri: http://www.wikidata.org/prop/direct/P6
    labels: [P6]
    domain: [Place]
    range: [Person]
  body_of_water:
    iri: http://www.wikidata.org/prop/direct/P206
    labels: [P206]
    domain: [Place]
    range: [Place]
  terrain_feature:
    iri: http://www.wikidata.org/prop/direct/P706
    labels: [P706]
    domain: [Place]
    range: [Place]
  location:
    iri: http://www.wikidata.org/prop/direct/P276
    labels: [P276]
    domain: [Other, Organization, Place]
    range: [Place]
  manufacturer:
    iri: http://www.wikidata.org/prop/direct/P176
    labels: [P176]
    domain: [Other]
    range: [Organization]
    inverse: product
  developer:
    iri: http://www.wikidata.org/prop/direct/P178
    labels: [P178]
    domain: [Other]
    range: [Organization, Person]
  platform:
    iri: http://www.wikidata.org/prop/direct/P400
    labels: [P400]
    domain: [Other]
    range: [Other]
  author:
    iri: http://www.wikidata.org/prop/direct/P50
    labels: [P50]
    domain: [Other]
    range: [Person]
  creator:
    iri: http://www.wikidata.org/prop/direct/P170
    labels: [P170]
    domain: [Other, Person]
    range: [Person, Organization]
  director:
    iri: http://www.wikidata.org/prop/direct/P57
    labels: [P57]
    domain: [Other]
    range: [Person]
  producer:
    iri: http://www.wikidata.org/prop/direct/P162
    labels: [P162]
    domain: [Other]
    range: [Person]
  performer:
    iri: http://www.wikidata.org/prop/direct/P175
    labels: [P175]
    domain: [Other, Person]
    range: [Person, Organization]
  cast_member:
    iri: http://www.wikidata.org/prop/direct/P161
    labels: [P161]
    domain: [Other]
    range: [Person]
  publisher:
    iri: http://www.wikidata.org/prop/direct/P123
    labels: [P123]
    domain: [Other]
    range: [Organization]
  record_label:
    iri: http://www.wikidata.org/prop/direct/P264
    labels: [P264]
    domain: [Other, Person, Organization]
    range: [Organization]
  production_company:
    iri: http://www.wikidata.org/prop/direct/P272
    labels: [P272]
    domain: [Other]
    range: [Organization]
  publication_date:
    iri: http://www.wikidata.org/prop/direct/P577
    labels: [P577]
    domain: [Other]
    literal: date
  country_of_origin:
    iri: http://www.wikidata.org/prop/direct/P495
    labels: [P495]
    domain: [Other, Organization]
    range: [Place]
  genre:
    iri: http://www.wikidata.org/prop/direct/P136
    labels: [P136]
    domain: [Other, Person, Organization]
    range: [Other]
  present_in_work:
    iri: http://www.wikidata.org/prop/direct/P1441
    labels: [P1441]
    domain: [Person, Other, Place, Organization]
    range: [Other]
    inverse: characters
  part_of:
    iri: http://www.wikidata.org/prop/direct/P361
    labels: [P361]
    range: [Organization, Place, Other]
    inverse: has_part
  parent_taxon:
    iri: http://www.wikidata.org/prop/direct/P171
    labels: [P171]
    domain: [Other]
    range: [Other]
  participant:
    iri: http://www.wikidata.org/prop/direct/P710
    labels: [P710]
    domain: [Other]
    range: [Person, Organization, Place]
    inverse: participant_in
    demonyms: true
  conflict:
    iri: http://www.wikidata.org/prop/direct/P607
    labels: [P607]
    domain: [Person, Organization, Other]
    range: [Other]
  start_time:
    iri: http://www.wikidata.org/prop/direct/P580
    labels: [P580]
    domain: [Other]
    literal: date
    single_valued: true
  end_time:
    iri: http://www.wikidata.org/prop/direct/P582
    labels: [P582]
    domain: [Other]
    literal: date
    single_valued: true
  point_in_time:
    iri: http://www.wikidata.org/prop/direct/P585
    labels: [P585]
    domain: [Other]
    literal: date
    single_valued: true
