"""How the `esa` and `tsa` commands print."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from esa_lucene.base.tables import aligned


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    print(aligned(header, rows))
