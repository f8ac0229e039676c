"""Questions to a finished graph, in Cypher or SPARQL. Nothing here imports Beam or torch for a local graph."""
