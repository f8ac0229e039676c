"""The networks, by the name in a model's config. Reading this table does not import torch."""

ARCHITECTURES = {
    "casrel": "kg_model.architectures.casrel:CasRel",
    "casrel-paper": "kg_model.architectures.casrel_paper:PublishedCasRel",
    "redn": "kg_model.architectures.redn:Redn",
}
