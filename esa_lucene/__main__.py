"""The `esa` command."""

from esa_lucene.cli import (
    classifying,
    collecting,
    demo,
    evaluating,
    indexing,
    reproducing,
    scoring,
    serving,
)
from esa_lucene.cli.app import new_app, run

app = new_app(
    "Explicit Semantic Analysis: how related two texts are, and why.",
    {
        "demo": demo.demo,
        "build": indexing.build,
        "info": indexing.info,
        "score": scoring.score,
        "tag": classifying.tag,
        "concepts": classifying.concepts,
        "explain": scoring.explain,
        "classify": classifying.classify,
        "collect": collecting.collect,
        "search": collecting.search,
        "cluster": collecting.cluster,
        "duplicates": collecting.duplicates,
        "overview": collecting.overview,
        "serve": serving.serve,
        "eval": evaluating.evaluate,
        "tune": evaluating.tune,
        "reproduce": reproducing.reproduce,
        "fetch": reproducing.fetch,
    },
)


def main() -> None:
    run(app)


if __name__ == "__main__":
    main()
