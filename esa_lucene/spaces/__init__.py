"""From texts to vectors of concepts."""
