"""Labels and tags for texts."""

from esa_lucene.classification.classifying import Classification, classify
from esa_lucene.classification.tagging import Tag, tag

__all__ = ["Classification", "Tag", "classify", "tag"]
