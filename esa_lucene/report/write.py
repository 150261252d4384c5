"""Writes a report's files. The same content always gives the same bytes."""

import base64
import dataclasses
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from esa_lucene.base.pages import rendered
from esa_lucene.base.tables import cell_shown
from esa_lucene.base.writing import Outputs
from esa_lucene.report.plotting import Figure
from esa_lucene.report.tables import Table


@dataclasses.dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[str | Table | Figure]
    """Paragraphs, tables and figures, in order."""


@dataclasses.dataclass(frozen=True)
class Reproduction:
    page: Path
    results: dict[str, Any]
    """The contents of results.json."""


class Report:
    """A command's report in a folder. An earlier one is replaced, and no other file is touched.

    `files` are all that it may write, so that a clash with a user's file shows before the work.
    """

    def __init__(self, out: str | os.PathLike[str], command: str, files: Iterable[str]) -> None:
        self.folder = Path(out).expanduser()
        self._files = [*files, "results.json", "report.html"]
        self._outputs = Outputs(self.folder, command)
        self._outputs.check(self._files)

    def write(
        self, title: str, sections: Sequence[Section], results: Mapping[str, Any]
    ) -> Reproduction:
        """Every table and figure, `results` as results.json, and report.html."""
        files: dict[str, bytes] = {}
        for part in (part for section in sections for part in section.parts):
            if not isinstance(part, str):
                files |= part.contents()
        images = {name: base64.b64encode(files[name]).decode() for name in files if ".png" in name}
        shown = {"title": title, "sections": sections, "images": images, "cell_shown": cell_shown}
        files["report.html"] = rendered("report.html", **shown).encode()
        files["results.json"] = json.dumps(plain := jsonable(results), indent=1).encode() + b"\n"
        self._outputs.write(files, self._files)
        return Reproduction(self.folder / "report.html", plain)


def jsonable(value: Any) -> Any:
    """Plain lists, dicts and numbers, with None for a number that JSON cannot hold."""
    return json.loads(json.dumps(value, default=_plain), parse_constant=lambda _: None)


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)
