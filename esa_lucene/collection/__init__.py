"""A user's documents with their vectors: stored, searched and clustered."""
