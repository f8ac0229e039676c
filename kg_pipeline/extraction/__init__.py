"""Running the model over shards, and keeping what it found."""
