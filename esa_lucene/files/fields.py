"""The columns of a record that play no role, which a collection keeps as its fields."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any

from esa_lucene.files.cells import cell_text
from esa_lucene.files.columns import Layout
from esa_lucene.files.headings import NO_TEXT, WRAPPER

# JavaScript and spreadsheets would round a larger one.
_LARGEST_EXACT = 2**53


def other_fields(cells: Mapping[str, Any], names: Iterable[tuple[str, str]], layout: Layout) -> str:
    """The filled cells that no role takes, as JSON, or "" if there are none.

    `cells` and `layout` know a column by its key, and `names` has each key with its heading.
    """
    taken = {
        next((key for key in keys if key in cells and _is_text(cells[key])), None)
        for parts in layout.values()
        for keys in parts
    }
    values = ((name, _value(cells.get(key))) for key, name in names if key not in taken)
    fields = {WRAPPER.sub("", name): value for name, value in values if value not in ("", [])}
    return json.dumps(fields) if fields else ""


def _is_text(cell: Any) -> bool:
    return bool(text := cell_text(cell)) and text[:30] not in NO_TEXT


def _value(cell: Any) -> Any:
    """A number, a truth value and a list stay what they are. All else becomes a text."""
    cell = cell.tolist() if hasattr(cell, "tolist") else cell
    if isinstance(cell, bool):
        return cell
    if isinstance(cell, int | float) and abs(cell) < _LARGEST_EXACT and math.isfinite(cell):
        return int(cell) if cell == int(cell) else cell
    if isinstance(cell, list | tuple):
        items = (_as_json(item) if isinstance(item, list) else _value(item) for item in cell)
        return [item for item in items if item != ""]
    if isinstance(cell, dict):
        return _as_json(cell) if cell else ""
    return cell_text(cell).strip() if _is_text(cell) else ""


def _as_json(nested: Any) -> str:
    return json.dumps(nested, ensure_ascii=False, default=str, skipkeys=True)
