"""From Wikipedia dumps and users' documents to pages of plain text."""

from esa_lucene.sources.corpus import Corpus
from esa_lucene.sources.page import Link, Page

__all__ = ["Corpus", "Link", "Page"]
