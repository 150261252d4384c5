"""The parts of a report, and a table as LaTeX."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from esa_lucene.base.estimates import Estimate
from esa_lucene.base.tables import cell_shown

_ESCAPES = str.maketrans(
    {
        **{char: f"\\{char}" for char in "&%$#_{}"},
        # After a line's end, a bracket or a star would be read as an argument.
        **{char: f"{{{char}}}" for char in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "†": r"\dag{}",
        "|": r"\textbar{}",
    }
)


@dataclass(frozen=True)
class Table:
    """Written as NAME.csv and NAME.tex. A cell is text, a number, an `Estimate` or None."""

    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    folded: bool = False
    """Closed on the page until the reader opens it."""
    data_only: bool = False
    """Only a CSV file, with every digit: for the score of each pair."""

    @property
    def files(self) -> list[str]:
        return [f"{self.name}.csv"] if self.data_only else [f"{self.name}.csv", f"{self.name}.tex"]

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]

    def holds(self, *kinds: type) -> list[bool]:
        """For each column, whether it has a cell of one of these kinds."""
        columns = range(len(self.header))
        return [any(isinstance(row[column], kinds) for row in self.rows) for column in columns]

    @property
    def numeric(self) -> list[bool]:
        return [not text for text in self.holds(str)]


@dataclass(frozen=True)
class Figure:
    """Written as NAME.png and NAME.pdf. `draw` is given an empty matplotlib figure."""

    name: str
    caption: str
    draw: Callable[[Any], None]
    size: tuple[float, float] = (8, 4.5)
    """In inches."""

    @property
    def files(self) -> list[str]:
        return [f"{self.name}.png", f"{self.name}.pdf"]


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[str | Table | Figure]
    """Paragraphs, tables and figures, in order."""


def scores_table(dataset: Any, runs: Mapping[str, Any]) -> Table:
    """Every score that a figure rests on. `runs` maps labels to arrays."""
    columns = (values.tolist() for values in (dataset.ratings, *runs.values()))
    rows = [[*pair, *values] for pair, *values in zip(dataset.pairs, *columns, strict=True)]
    caption = f"Each pair of {dataset.title}, with its rating and its score in every run:"
    return Table(
        f"pairs_{dataset.name}", caption, ["a", "b", "rating", *runs], rows, data_only=True
    )


def plain_columns(table: Table) -> tuple[list[str], list[list[Any]]]:
    """The table as a spreadsheet wants it: each estimate as its value, low and high."""
    split = table.holds(Estimate)
    header = [
        name + suffix
        for name, wide in zip(table.header, split, strict=True)
        for suffix in (("", " low", " high") if wide else ("",))
    ]
    rows = [
        [
            _plain(value, exact=table.data_only)
            for cell, wide in zip(row, split, strict=True)
            for value in (_bounds(cell) if wide else (cell,))
        ]
        for row in table.rows
    ]
    return header, rows


def _bounds(cell: Any) -> tuple[Any, Any, Any]:
    return (cell.value, cell.low, cell.high) if isinstance(cell, Estimate) else (cell, None, None)


def _plain(value: Any, exact: bool) -> Any:
    if value is None or value != value:
        return ""
    if isinstance(value, Real) and not isinstance(value, Integral):
        return float(value) if exact else round(float(value), 6)
    return value


def escape(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text).translate(_ESCAPES)


def latex_table(table: Table) -> str:
    columns = "".join("r" if numeric else "l" for numeric in table.numeric)
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table}",
        r"\centering",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        _row(table.header),
        r"\midrule",
        *(_row(map(cell_shown, row, table.header)) for row in table.rows),
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\caption{{{escape(table.caption)}}}",
        rf"\label{{tab:{table.name}}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _row(cells: Iterable[str]) -> str:
    return " & ".join(map(escape, cells)) + r" \\"
