"""Reproduces the ESA paper. It takes the options of `esa reproduce`, and does the same."""

from esa_lucene.cli.app import new_app, run
from esa_lucene.cli.reproducing import reproduce

if __name__ == "__main__":
    run(new_app("Run the ESA paper's experiments.", {"reproduce": reproduce}))
