"""One look for every figure, with no change to the user's own matplotlib settings."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from esa_lucene.errors import InputError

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
_MAKER = "esa-lucene figure"
_METADATA: dict[str, dict[str, Any]] = {
    ".png": {"Software": _MAKER},
    ".pdf": {"Creator": _MAKER, "CreationDate": None},
    ".svg": {"Creator": _MAKER, "Date": None},
}


def save_picture(draw: Callable[[Any], None], size: tuple[float, float], *paths: Path) -> None:
    """`draw` is given an empty figure. An earlier picture of ours is replaced; no other file is."""
    for path in paths:
        if path.suffix.lower() not in _METADATA:
            raise InputError(f"Give the picture a name that ends in {', '.join(_METADATA)}.")
        if path.is_file() and path.stat().st_size and _MAKER.encode() not in path.read_bytes():
            raise InputError(f"{path} exists and is not a plot of ours. Choose another name.")
    with _figure(size) as figure:
        draw(figure)
        for path in paths:
            suffix, picture = path.suffix.lower(), io.BytesIO()
            figure.savefig(picture, format=suffix[1:], dpi=150, metadata=_METADATA[suffix])
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(picture.getvalue())


@contextmanager
def _figure(size: tuple[float, float]) -> Iterator[Any]:
    import matplotlib.figure
    import matplotlib.style
    from matplotlib.rcsetup import cycler

    style = {**_STYLE, "axes.prop_cycle": cycler(color=_COLOURS)}
    with matplotlib.style.context(["default", style]):
        yield matplotlib.figure.Figure(figsize=size, layout="constrained")
