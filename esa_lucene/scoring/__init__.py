"""From vectors to scores and their reasons."""
