"""Stored NumPy arrays."""

import threading
from pathlib import Path

import numpy as np

# NumPy parses a file's header with `ast`, which before Python 3.12 fails now and then in threads.
_parsing = threading.Lock()


def mapped(path: Path) -> np.ndarray:
    """An array that is read from its file as it is used, so that opening it costs nothing."""
    with _parsing:
        return np.asarray(np.load(path, mmap_mode="r"))


def loaded(path: Path) -> np.ndarray:
    """An array in memory, which does not keep its file open."""
    return mapped(path).copy()


def mapped_folder(folder: Path) -> dict[str, np.ndarray]:
    """Each array of a folder, by its name."""
    return {path.stem: mapped(path) for path in folder.glob("*.npy")}
