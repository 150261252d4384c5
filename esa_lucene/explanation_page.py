"""An explanation as one self-contained web page."""

from pathlib import Path

import jinja2

from esa_lucene.errors import InputError
from esa_lucene.explanation import Explanation

_MARK = b'<meta name="generator" content="esa explain">'


def write_page(explanation: Explanation, path: Path) -> None:
    """Write the page. An earlier one is replaced; any other file is left alone."""
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if _MARK not in file.read(500):
                raise InputError(f"{path} exists and is not an explanation. Choose another name.")
    pages = jinja2.Environment(loader=jinja2.PackageLoader("esa_lucene"), autoescape=True)
    page = pages.get_template("explanation.html").render(why=explanation)
    path.write_text(page, encoding="utf-8", errors="replace")
