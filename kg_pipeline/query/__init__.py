"""Questions to a finished graph, in Cypher or SPARQL. A local graph is asked without Beam or torch."""
