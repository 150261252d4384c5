"""Users' files as streams, rows and records, however they were saved."""

from esa_lucene.files.columns import Shape
from esa_lucene.files.dates import DATE_ORDERS, DateColumn, without_placeholders
from esa_lucene.files.listing import SourceFiles
from esa_lucene.files.reading import read_records, read_tags
from esa_lucene.files.records import ReadOptions
from esa_lucene.files.streams import Entry, PathName
from esa_lucene.files.tally import Tally
