"""Explicit Semantic Analysis on Lucene: how related two texts are, and why."""

import lazy_loader

# Each name of the stub is imported on first use, so that a command pays only for what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
