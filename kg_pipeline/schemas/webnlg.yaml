# For a model trained on WebNLG. It joins the labels that mean the same, and types the literals.
name: webnlg

entity_types:
  Entity: {labels: [Entity]}

relations:
  abbreviation: {labels: [abbreviation], literal: text}
  academic_discipline: {labels: [academicDiscipline]}
  academic_staff_size: {labels: [academicStaffSize], literal: number}
  added_to_nrhp: {labels: ["added to the National Register of Historic Places"], literal: date}
  address: {labels: [address], literal: text}
  administrative_arrondissement: {labels: [administrativeArrondissement]}
  administrative_county: {labels: [administrativeCounty]}
  affiliation: {labels: [affiliation, affiliations], iri: "http://dbpedia.org/ontology/affiliation"}
  aircraft_fighter: {labels: [aircraftFighter]}
  aircraft_helicopter: {labels: [aircraftHelicopter]}
  alma_mater: {labels: [almaMater], iri: "http://dbpedia.org/ontology/almaMater"}
  alternative_name: {labels: [alternativeName], literal: text}
  anthem: {labels: [anthem]}
  architect: {labels: [architect], iri: "http://dbpedia.org/ontology/architect"}
  architectural_style:
    labels: [architecturalStyle, architecture]
    iri: "http://dbpedia.org/ontology/architecturalStyle"
  area_code: {labels: [areaCode], literal: text}
  area_of_land: {labels: [areaOfLand], literal: number}
  area_of_water: {labels: [areaOfWater], literal: number}
  area_total: {labels: [areaTotal], literal: number}
  attack_aircraft: {labels: [attackAircraft]}
  author: {labels: [author], iri: "http://dbpedia.org/ontology/author"}
  award: {labels: [award, awards], iri: "http://dbpedia.org/ontology/award"}
  backup_pilot: {labels: ["backup pilot"]}
  battles: {labels: [battles]}
  bed_count: {labels: [bedCount], literal: number}
  bird: {labels: [bird]}
  birth_name: {labels: [birthName], literal: text}
  birth_place: {labels: [birthPlace, placeOfBirth], iri: "http://dbpedia.org/ontology/birthPlace"}
  broadcasted_by: {labels: [broadcastedBy]}
  building_start_date: {labels: [buildingStartDate], literal: date, single_valued: true}
  building_type: {labels: [buildingType]}
  campus: {labels: [campus]}
  capital: {labels: [capital], iri: "http://dbpedia.org/ontology/capital"}
  category: {labels: [category]}
  chairman_title: {labels: [chairmanTitle]}
  chairperson: {labels: [chairperson, chairman]}
  champions: {labels: [champions]}
  chancellor: {labels: [chancellor]}
  chief: {labels: [chief]}
  child: {labels: [child], iri: "http://dbpedia.org/ontology/child"}
  city: {labels: [city], iri: "http://dbpedia.org/ontology/city"}
  city_served: {labels: [cityServed]}
  class: {labels: [class]}
  club: {labels: [club]}
  coden_code: {labels: [CODEN_code], literal: text}
  commander: {labels: [commander]}
  compete_in: {labels: ["compete in"]}
  completion_date: {labels: [completionDate], literal: date, single_valued: true}
  country: {labels: [country], demonyms: true, iri: "http://dbpedia.org/ontology/country"}
  county_seat: {labels: [countySeat]}
  course: {labels: [course]}
  creator: {labels: [creator], iri: "http://dbpedia.org/ontology/creator"}
  creator_of_dish: {labels: [creatorOfDish]}
  crew_members: {labels: [crewMembers]}
  currency: {labels: [currency], iri: "http://dbpedia.org/ontology/currency"}
  dean: {labels: [dean]}
  death_place: {labels: [deathPlace, placeOfDeath], iri: "http://dbpedia.org/ontology/deathPlace"}
  dedicated_to: {labels: [dedicatedTo]}
  demonym: {labels: [demonym], literal: text}
  designer: {labels: [designer]}
  developer: {labels: [developer]}
  director: {labels: [director], iri: "http://dbpedia.org/ontology/director"}
  dish_variation: {labels: [dishVariation]}
  distributor: {labels: [distributor]}
  district: {labels: [district]}
  division: {labels: [division]}
  doctoral_advisor: {labels: [doctoralAdvisor]}
  editor: {labels: [editor], iri: "http://dbpedia.org/ontology/editor"}
  eissn_number: {labels: [EISSN_number], literal: text}
  elevation: {labels: [elevationAboveTheSeaLevel], literal: number}
  elevation_in_feet: {labels: ["elevationAboveTheSeaLevel_(in_feet)"], literal: number}
  elevation_in_metres: {labels: ["elevationAboveTheSeaLevel_(in_metres)"], literal: number}
  established: {labels: [established], literal: date, single_valued: true}
  ethnic_group: {labels: [ethnicGroup, ethnicGroups], iri: "http://dbpedia.org/ontology/ethnicGroup"}
  family: {labels: [family]}
  fat: {labels: [fat], literal: text}
  fifth_runway_number: {labels: ["5th_runway_Number"], literal: number}
  first_appearance_in_film: {labels: [firstAppearanceInFilm]}
  first_publication_year: {labels: [firstPublicationYear], literal: date, single_valued: true}
  first_runway_length_feet: {labels: ["1st_runway_LengthFeet"], literal: number}
  first_runway_length_metre: {labels: ["1st_runway_LengthMetre"], literal: number}
  first_runway_number: {labels: ["1st_runway_Number"], literal: number}
  first_runway_surface_type: {labels: ["1st_runway_SurfaceType"]}
  floor_area: {labels: [floorArea], literal: number}
  floor_count: {labels: [floorCount], literal: number, iri: "http://dbpedia.org/ontology/floorCount"}
  followed_by: {labels: [followedBy], inverse_labels: [precededBy]}
  fossil: {labels: [fossil]}
  foundation_place: {labels: [foundationPlace]}
  founder: {labels: [founder, foundedBy]}
  fourth_runway_length_feet: {labels: ["4th_runway_LengthFeet"], literal: number}
  full_name: {labels: [fullName, fullname], literal: text}
  gemstone: {labels: [gemstone]}
  genre: {labels: [genre], iri: "http://dbpedia.org/ontology/genre"}
  genus: {labels: [genus]}
  governing_body: {labels: [governingBody]}
  government_type: {labels: [governmentType]}
  ground: {labels: [ground]}
  has_to_its_north: {labels: ["has to its north"]}
  has_to_its_northeast: {labels: ["has to its northeast"]}
  has_to_its_northwest: {labels: ["has to its northwest"]}
  has_to_its_southeast: {labels: ["has to its southeast"]}
  has_to_its_southwest: {labels: ["has to its southwest"]}
  has_to_its_west: {labels: ["has to its west"]}
  headquarter: {labels: [headquarter, headquarters], iri: "http://dbpedia.org/ontology/headquarter"}
  height: {labels: [height], literal: number}
  higher: {labels: [higher]}
  hometown: {labels: [hometown]}
  hub_airport: {labels: [hubAirport]}
  iata_location_identifier: {labels: [IATA_Location_Identifier], literal: text}
  icao_location_identifier: {labels: [ICAO_Location_Identifier], literal: text}
  inauguration_date: {labels: [inaugurationDate], literal: date}
  influenced_by: {labels: [influencedBy]}
  ingredient: {labels: [ingredient]}
  is_part_of: {labels: [isPartOf], inverse_labels: [part], iri: "http://dbpedia.org/ontology/isPartOf"}
  isbn_number: {labels: [ISBN_number], literal: text}
  issn_number: {labels: [ISSN_number], literal: text}
  jurisdiction: {labels: [jurisdiction]}
  key_person: {labels: [keyPerson]}
  language:
    labels: [language, languages]
    inverse_labels: [spokenIn]
    iri: "http://dbpedia.org/ontology/language"
  largest_city: {labels: [largestCity]}
  latin_name: {labels: [latinName], literal: text}
  lccn_number: {labels: [LCCN_number], literal: text}
  leader: {labels: [leader]}
  leader_name: {labels: [leaderName]}
  leader_party: {labels: [leaderParty]}
  leader_title: {labels: [leaderTitle]}
  league: {labels: [league], iri: "http://dbpedia.org/ontology/league"}
  legislature: {labels: [legislature]}
  library_of_congress_classification: {labels: [LibraryofCongressClassification], literal: text}
  literary_genre: {labels: [literaryGenre]}
  location: {labels: [location], iri: "http://dbpedia.org/ontology/location"}
  location_city: {labels: [locationCity]}
  main_ingredients: {labels: [mainIngredients]}
  manager: {labels: [manager]}
  material: {labels: [material]}
  mayor: {labels: [mayor]}
  media_type: {labels: [mediaType]}
  motto: {labels: [motto], literal: text}
  municipality: {labels: [municipality]}
  nationality: {labels: [nationality], demonyms: true, iri: "http://dbpedia.org/ontology/nationality"}
  native_name: {labels: [nativeName], literal: text}
  nearest_city: {labels: [nearestCity]}
  neighboring_municipality: {labels: [neighboringMunicipality]}
  nickname: {labels: [nickname], literal: text}
  notable_work: {labels: [notableWork]}
  nrhp_reference: {labels: ["ReferenceNumber in the National Register of Historic Places"], literal: text}
  number_of_members: {labels: [numberOfMembers], literal: number}
  number_of_pages:
    labels: [numberOfPages]
    literal: number
    iri: "http://dbpedia.org/ontology/numberOfPages"
  number_of_postgraduate_students: {labels: [numberOfPostgraduateStudents], literal: number}
  number_of_rooms: {labels: [numberOfRooms], literal: number}
  number_of_students:
    labels: [numberOfStudents]
    literal: number
    iri: "http://dbpedia.org/ontology/numberOfStudents"
  number_of_undergraduate_students: {labels: [numberOfUndergraduateStudents], literal: number}
  occupation: {labels: [occupation], iri: "http://dbpedia.org/ontology/occupation"}
  oclc_number: {labels: [OCLC_number], literal: text}
  official_language: {labels: [officialLanguage]}
  official_school_colour: {labels: [officialSchoolColour]}
  operator: {labels: [operator, operatingOrganisation], iri: "http://dbpedia.org/ontology/operator"}
  order: {labels: [order]}
  outlook_ranking: {labels: [outlookRanking], literal: number}
  owner: {labels: [owner, owningOrganisation], iri: "http://dbpedia.org/ontology/owner"}
  parent_company: {labels: [parentCompany], iri: "http://dbpedia.org/ontology/parentCompany"}
  parts_type: {labels: [partsType]}
  patron_saint: {labels: [patronSaint]}
  population_density: {labels: [populationDensity], literal: number}
  population_total:
    labels: [populationTotal]
    literal: number
    iri: "http://dbpedia.org/ontology/populationTotal"
  postal_code: {labels: [postalCode], literal: text}
  president: {labels: [president]}
  product: {labels: [product]}
  protein: {labels: [protein], literal: text}
  publisher: {labels: [publisher], iri: "http://dbpedia.org/ontology/publisher"}
  rector: {labels: [rector]}
  region: {labels: [region], iri: "http://dbpedia.org/ontology/region"}
  region_served: {labels: [regionServed]}
  religion: {labels: [religion], iri: "http://dbpedia.org/ontology/religion"}
  representative: {labels: [representative]}
  residence: {labels: [residence], iri: "http://dbpedia.org/ontology/residence"}
  river: {labels: [river]}
  runway_length: {labels: [runwayLength], literal: number}
  runway_name: {labels: [runwayName], literal: text}
  season: {labels: [season]}
  second_runway_surface_type: {labels: ["2nd_runway_SurfaceType"]}
  senators: {labels: [senators]}
  series: {labels: [series]}
  served_as_chief_of_the_astronaut_office_in:
    labels: ["served as Chief of the Astronaut Office in"]
    literal: date
  serving_temperature: {labels: [servingTemperature]}
  significant_building: {labels: [significantBuilding]}
  significant_project: {labels: [significantProject]}
  sports_governing_body: {labels: [sportsGoverningBody]}
  sports_offered: {labels: [sportsOffered]}
  starring: {labels: [starring], iri: "http://dbpedia.org/ontology/starring"}
  state: {labels: [state]}
  tenant: {labels: [tenant, currentTenants]}
  third_runway_length_feet: {labels: ["3rd_runway_LengthFeet"], literal: number}
  third_runway_surface_type: {labels: ["3rd_runway_SurfaceType"]}
  title: {labels: [title]}
  transport_aircraft: {labels: [transportAircraft]}
  voice: {labels: [voice]}
  was_a_crew_member_of: {labels: ["was a crew member of"]}
  was_given_the_technical_campus_status_by: {labels: ["was given the 'Technical Campus' status by"]}
  was_selected_by_nasa: {labels: ["was selected by NASA"], literal: date}
  year: {labels: [year], literal: date}
  year_of_construction: {labels: [yearOfConstruction], literal: date}
  youthclub: {labels: [youthclub]}
