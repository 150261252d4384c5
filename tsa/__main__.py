"""The `tsa` command."""

from esa_lucene.cli.shell import new_app, run
from tsa.cli import building, experiments, scoring

app = new_app("Temporal Semantic Analysis: relatedness from how concepts rise and fall in time.")
for command in (
    *(experiments.demo, building.build, building.info),
    *(scoring.score, scoring.explain, scoring.plot),
    *(experiments.reproduce, building.sample_pairs),
):
    app.command()(command)


def main() -> None:
    run(app)


if __name__ == "__main__":
    main()
