"""Compares two texts word by word, and finds what differs. It has no fitted weight."""
