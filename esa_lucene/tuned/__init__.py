"""The `tuned` recipe: articles and synsets as concepts, found by words and their contexts."""
