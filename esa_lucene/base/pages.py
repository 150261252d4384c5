"""HTML from the package's templates, which escape every text: for files, pages and notebooks."""

import html
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from esa_lucene.base.tables import cell_shown

TEMPLATES = Path(__file__).parents[1] / "templates"
MOST_REASONS = 50


def rendered(template: str, **values: Any) -> str:
    """A template's HTML, in which half of an emoji stands as its escape."""
    text = _environment().get_template(template).render(values)
    return text.encode(errors="backslashreplace").decode()


def page(title: str, view: str) -> str:
    """A view as a page that needs no other file, and has no script."""
    return rendered("page.html", title=title, view=view, style=stylesheet())


def framed(whole_page: str, height: int) -> str:
    """For a notebook, whose own styles must stay apart from the page's."""
    style = f"width: 100%; height: {height}px; border: 0; resize: vertical"
    source = html.escape(whole_page)
    return f'<iframe sandbox="allow-popups" style="{style}" srcdoc="{source}"></iframe>'


def html_table(caption: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    """A plain table, which a notebook styles."""
    cells = [list(map(cell_shown, row)) for row in rows]
    return rendered("table.html", caption=caption, header=header, rows=cells)


def stylesheet() -> str:
    """With a rule for each reason, which lights its words while it is pointed at or has focus."""
    pointed = ".why:has(.reason-{0}:hover) .by-{0}"
    focused = ".why:not(:has(.reason:hover)):has(.reason-{0}:focus-within) .by-{0}"
    lit = ",\n".join(rule.format(at) for at in range(MOST_REASONS) for rule in (pointed, focused))
    rules = (TEMPLATES / "style.css").read_text("utf-8")
    return f"{rules}{lit} {{ background: var(--lit); color: var(--on-lit); }}\n"


@cache
def _environment() -> Any:
    import jinja2

    loader = jinja2.FileSystemLoader(TEMPLATES)
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
