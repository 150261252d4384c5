"""The `tsa` command."""

from esa_lucene.cli import new_app, run
from tsa.cli import building, experiments, exploring, scoring, serving

app = new_app(
    "Temporal Semantic Analysis: relatedness from how concepts rise and fall in time.",
    {
        "demo": experiments.demo,
        "build": building.build,
        "info": building.info,
        "score": scoring.score,
        "explain": scoring.explain,
        "periods": scoring.periods,
        "series": exploring.series,
        "plot": exploring.plot,
        "related": exploring.related,
        "bursts": exploring.bursts,
        "passages": exploring.passages,
        "serve": serving.serve,
        "reproduce": experiments.reproduce,
        "sample-pairs": building.sample_pairs,
    },
)


def main() -> None:
    run(app)


if __name__ == "__main__":
    main()
