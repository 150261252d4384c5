"""What an index stores, and how its files are read."""
