import json
import subprocess
import sys

from esa_lucene import ESA
from tsa import TSA


def test_both_demos_leave_what_the_readme_uses(run_esa, tmp_path):
    done = run_esa("demo", cwd=tmp_path)
    assert "not Wikipedia" in done.stdout and "ESA_CEWikiDef" in done.stdout
    with ESA.open(tmp_path / "indexes/demo") as esa:
        assert esa.relatedness("car", "train") > esa.relatedness("car", "banana")
    command = [sys.executable, "-m", "tsa", "demo", "--json"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert json.loads(output)["wordsim353"]["ESA"] > 0.6
    assert TSA.open(tmp_path / "indexes/sotu").relatedness("war", "peace") > 0
