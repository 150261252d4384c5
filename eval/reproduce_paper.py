"""Reproduces the ESA paper. It takes the options of `esa reproduce`, and does the same."""

from esa_lucene.cli.evaluating import reproduce
from esa_lucene.cli.shell import new_app, run

if __name__ == "__main__":
    app = new_app("Run the ESA paper's experiments.")
    app.command()(reproduce)
    run(app)
