"""Data from elsewhere: downloads, WordNet and stop lists."""
