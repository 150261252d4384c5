"""Where downloads and other files that can be made again are kept."""

import os
import tempfile
from pathlib import Path

import platformdirs

from esa_lucene.base.errors import StoreError


def cache_folder() -> Path:
    """`ESA_CACHE`, else the user's cache folder."""
    chosen = os.environ.get("ESA_CACHE") or platformdirs.user_cache_dir("esa-lucene")
    return Path(chosen).expanduser().absolute()


def make_writable(folder: Path) -> None:
    """Make a folder of the cache, and prove that it takes files."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise StoreError(
            f"The cache in {cache_folder()} cannot be written ({error.strerror}). "
            "Set ESA_CACHE to a folder that can."
        ) from error
