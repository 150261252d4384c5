"""One look for every figure, with no change to the user's own matplotlib settings."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from esa_lucene.base.errors import InputError
from esa_lucene.base.writing import Outputs

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
_STYLE = {
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "text.parse_math": False,
}
# With no date, the same picture gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {
    ".png": {},
    ".pdf": {"CreationDate": None},
    ".svg": {"Date": None},
}
Drawing = Callable[[Any], None]
"""It is given an empty matplotlib figure."""


@dataclass(frozen=True)
class Figure:
    """Written as NAME.png and NAME.pdf."""

    name: str
    caption: str
    draw: Drawing
    size: tuple[float, float] = (8, 4.5)
    """In inches."""

    @property
    def files(self) -> list[str]:
        return [f"{self.name}.png", f"{self.name}.pdf"]

    def contents(self) -> dict[str, bytes]:
        """Those of its files, by name."""
        return _pictures(self.draw, self.size, self.files)


def save_picture(draw: Drawing, size: tuple[float, float], path: Path) -> None:
    """An earlier picture of ours is replaced; no other file is."""
    Outputs(path.parent, "esa-plot").write(_pictures(draw, size, [path.name]))


def _pictures(draw: Drawing, size: tuple[float, float], names: list[str]) -> dict[str, bytes]:
    """The picture in the format of each name."""
    import matplotlib.figure
    import matplotlib.style
    from matplotlib.rcsetup import cycler

    files = {}
    with matplotlib.style.context(["default", _STYLE, {"axes.prop_cycle": cycler(color=_COLOURS)}]):
        figure = matplotlib.figure.Figure(figsize=size, layout="constrained")
        draw(figure)
        for name in names:
            suffix, picture = Path(name).suffix.lower(), io.BytesIO()
            if suffix not in _METADATA:
                raise InputError(f"Give the picture a name that ends in {', '.join(_METADATA)}.")
            figure.savefig(picture, format=suffix[1:], dpi=150, metadata=_METADATA[suffix])
            files[name] = picture.getvalue()
    return files
