"""Recipes: every choice that turns articles into scores, and the kinds that they come in."""
