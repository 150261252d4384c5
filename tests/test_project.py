import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_light_install_leaves_out_what_the_checkout_does():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["uv"]
    assert (ROOT / "excludes.txt").read_text().splitlines()[1:] == settings["exclude-dependencies"]
