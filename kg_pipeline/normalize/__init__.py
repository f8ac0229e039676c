"""From triples to a graph: the schema applied, entities resolved, values typed and facts merged."""
