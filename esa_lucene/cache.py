"""Where downloads and other files that can be made again are kept."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """`ESA_CACHE`, else the user's cache folder."""
    chosen = os.environ.get("ESA_CACHE") or platformdirs.user_cache_dir("esa-lucene")
    return Path(chosen).expanduser().absolute()
