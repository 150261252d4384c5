"""Users' files as streams, lines, tables and records, however they were saved."""
