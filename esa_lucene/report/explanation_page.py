"""An explanation as one self-contained web page."""

from pathlib import Path

from esa_lucene.base.writing import Outputs
from esa_lucene.report.write import rendered
from esa_lucene.scoring.explanation import Explanation


def write_page(explanation: Explanation, path: Path) -> None:
    """Write the page. An earlier one is replaced; any other file is left alone."""
    page = rendered("explanation.html", why=explanation)
    Outputs(path.parent, "esa-explain").write({path.name: page})
