import tomllib
from importlib.metadata import requires, version
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


def names(requirements):
    return {each.name.lower() for each in map(Requirement, requirements) if not each.marker}


def test_the_light_install_leaves_out_only_what_the_checkout_does():
    (ours,) = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["uv"][
        "dependency-metadata"
    ]
    assert ours["version"] == version("pyserini")
    left_out = names(requires("pyserini")) - names(ours["requires-dist"])
    excluded = names((ROOT / "excludes.txt").read_text().splitlines()[1:])
    assert {"torch", "transformers"} <= excluded <= left_out
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    assert not any(excluded & names(needed) for needed in extras.values())
