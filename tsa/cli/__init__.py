"""The command line. It parses and prints, and nothing else."""
