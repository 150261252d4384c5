"""Numbers as people write them, with either decimal mark and with marks for thousands."""

import math
import re
import unicodedata

from esa_lucene.base.errors import InputError

_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]+)?", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,. '’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_ONE_GROUP = re.compile(r"[-+]?[1-9]\d{0,2}[,.]\d{3}")
_DECIMAL_MARK = re.compile(r"(?!.*,.*,\d*$|.*\..*\.\d*$).*([.,])\d+")


def number(cell: str) -> float | None:
    """A finite number, with a decimal point or comma. See `numbers` for one such as 1,000."""
    value = float(digits) if (digits := plain_digits(cell)) else math.nan
    return value if math.isfinite(value) else None


def plain_digits(cell: str, decimal_mark: str = "") -> str | None:
    """A number as Python writes it. The `decimal_mark` settles one such as 1,000."""
    cell = unicodedata.normalize("NFKC", cell[:100]).replace("−", "-")
    if grouped := _GROUPED.fullmatch(cell):
        is_grouped = not _NUMBER.fullmatch(cell) or decimal_mark not in ("", grouped[1])
        cell = cell.replace(grouped[1], "") if is_grouped else cell
    return cell.replace(",", ".") if _NUMBER.fullmatch(cell) else None


def decimal_marks(cells: list[str]) -> str:
    """The marks that a column of numbers may have before its decimals: one, or else both."""
    clear = [cell for cell in cells if not _ONE_GROUP.fullmatch(cell)]
    marks = {found[1] for cell in clear if (found := _DECIMAL_MARK.fullmatch(cell))}
    if not marks and any(re.fullmatch(r"-?[1-9]\d\d+|.*,.*,.*", cell) for cell in clear):
        marks = {"."}  # Among hundreds or millions, a comma marks thousands.
    if len(marks) == 1:
        return marks.pop()
    return ".," if any("," in cell for cell in cells if _ONE_GROUP.fullmatch(cell)) else "."


def numbers(cells: list[str], place: str) -> list[float]:
    """A column of numbers. Whether 1,000 is one or a thousand is settled by the others."""
    if len(mark := decimal_marks(cells)) > 1:
        unsure = next(cell for cell in cells if "," in cell and _ONE_GROUP.fullmatch(cell))
        raise InputError(
            f"{place}: the comma in {unsure!r} may mark thousands or decimals. Write the "
            "numbers with a decimal point, and with no mark for thousands."
        )
    return [float(plain_digits(cell, mark) or 0) for cell in cells]
