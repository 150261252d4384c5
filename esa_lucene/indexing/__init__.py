"""From a corpus to a finished index."""
