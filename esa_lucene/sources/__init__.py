"""From Wikipedia dumps and users' documents to pages of plain text."""
