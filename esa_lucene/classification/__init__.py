"""Labels and tags for texts."""

from esa_lucene.classification.classifying import Classification, classify
from esa_lucene.classification.examples import Confusions
from esa_lucene.classification.tagging import Tag, tag

__all__ = ["Classification", "Confusions", "Tag", "classify", "tag"]
