"""The `esa` command."""

from collections.abc import Callable

from esa_lucene.cli import classifying, demo, evaluating, indexing, scoring, tuning
from esa_lucene.cli.shell import new_app, run

app = new_app("Explicit Semantic Analysis: how related two texts are, and why.")
_COMMANDS: dict[str, Callable[..., None]] = {
    "demo": demo.demo,
    "build": indexing.build,
    "info": indexing.info,
    "score": scoring.score,
    "concepts": scoring.concepts,
    "explain": scoring.explain,
    "classify": classifying.classify,
    "eval": evaluating.evaluate,
    "tune": tuning.tune,
    "reproduce": evaluating.reproduce,
    "fetch": evaluating.fetch,
}
for name, command in _COMMANDS.items():
    app.command(name)(command)


def main() -> None:
    run(app)


if __name__ == "__main__":
    main()
