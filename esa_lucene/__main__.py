"""The `esa` command."""

from esa_lucene.cli import classifying, demo, evaluating, indexing, scoring, tuning
from esa_lucene.cli.shell import new_app, run

app = new_app("Explicit Semantic Analysis: how related two texts are, and why.")
for command in (
    *(demo.demo, indexing.build, indexing.info),
    *(scoring.score, scoring.concepts, scoring.explain, classifying.classify),
):
    app.command()(command)
app.command("eval")(evaluating.evaluate)
for command in (tuning.tune, evaluating.reproduce, evaluating.fetch):
    app.command()(command)


def main() -> None:
    run(app)


if __name__ == "__main__":
    main()
