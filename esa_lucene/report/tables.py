"""A report's tables, as CSV and as LaTeX."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from esa_lucene.base.estimates import Estimate
from esa_lucene.base.tables import cell_shown, csv_bytes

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

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it has no text."""
        columns = zip(self.header, *self.rows, strict=True)
        return [not any(isinstance(cell, str) for cell in cells) for _, *cells in columns]

    def contents(self) -> dict[str, bytes]:
        """Those of its files, by name."""
        files = [_csv(self)] if self.data_only else [_csv(self), latex_table(self)]
        return dict(zip(self.files, files, strict=True))


def scores_table(dataset: Any, runs: Mapping[str, Any]) -> Table:
    """Every score that a figure rests on. `runs` maps labels to arrays."""
    columns = (values.tolist() for values in (dataset.ratings, *runs.values()))
    rows = [[*pair, *values] for pair, *values in zip(dataset.pairs, *columns, strict=True)]
    caption = f"Each pair of {dataset.title}, with its rating and its score in every run:"
    return Table(
        f"pairs_{dataset.name}", caption, ["a", "b", "rating", *runs], rows, data_only=True
    )


def _csv(table: Table) -> bytes:
    """The table as a spreadsheet wants it: each estimate as its value, low and high."""
    columns: list[Sequence[Any]] = []
    for name, *cells in zip(table.header, *table.rows, strict=True):
        if any(isinstance(cell, Estimate) for cell in cells):
            columns += zip((name, f"{name} low", f"{name} high"), *map(_bounds, cells), strict=True)
        else:
            columns.append((name, *cells))
    header, *rows = zip(*columns, strict=True)
    return csv_bytes(header, ([_plain(cell, table.data_only) for cell in row] for row in rows))


def _bounds(cell: Any) -> tuple[Any, Any, Any]:
    return (cell.value, cell.low, cell.high) if isinstance(cell, Estimate) else (cell, None, None)


def _plain(value: Any, exact: bool) -> Any:
    if value is None or value != value:
        return ""
    if isinstance(value, Real) and not isinstance(value, Integral):
        return float(value) if exact else round(float(value), 6)
    return value


def _escaped(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text).translate(_ESCAPES)


def latex_table(table: Table) -> bytes:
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
        rf"\caption{{{_escaped(table.caption)}}}",
        rf"\label{{tab:{table.name}}}",
        r"\end{table}",
    ]
    return ("\n".join(lines) + "\n").encode(errors="backslashreplace")


def _row(cells: Iterable[str]) -> str:
    return " & ".join(map(_escaped, cells)) + r" \\"
