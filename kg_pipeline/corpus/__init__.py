"""From files to shards of documents, split into sentences."""
