"""The articles that a text names or is about, and the names of groups, reasons and bursts."""

from esa_lucene.naming.namer import Name, Namer, unlike
from esa_lucene.naming.phrases import plain_words
