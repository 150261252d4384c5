"""Users' texts as tokens, words and numbers. Only Lucene's terms are split elsewhere."""
