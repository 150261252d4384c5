"""Temporal Semantic Analysis (Radinsky et al. 2011): relatedness from concepts' time series."""

import lazy_loader

from esa_lucene import __version__

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
