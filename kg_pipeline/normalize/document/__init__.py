"""All that is decided inside one document."""
