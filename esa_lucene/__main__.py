"""The `esa` command."""

from esa_lucene.cli import indexing, scoring
from esa_lucene.cli.shell import new_app, run

app = new_app("Explicit Semantic Analysis: how related two texts are, and why.")
for command in (indexing.build, indexing.info, scoring.score, scoring.concepts, scoring.explain):
    app.command()(command)


def main() -> None:
    run(app)


if __name__ == "__main__":
    main()
