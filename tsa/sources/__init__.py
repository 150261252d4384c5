"""Dated text, and Google Books Ngrams."""
