"""Makes indices: from a corpus, from an earlier release's, and the starter from WordNet."""
