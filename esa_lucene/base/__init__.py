"""What every stage needs, and that knows nothing of ESA."""

from esa_lucene.base.arrays import loaded, mapped
from esa_lucene.base.machine import thread_count
from esa_lucene.base.pages import html_table
from esa_lucene.base.progress import checkpoint, log
from esa_lucene.base.settings import Settings
from esa_lucene.base.store import Store, digest
from esa_lucene.base.tables import aligned, write_rows
from esa_lucene.base.texts import shortened, straight, text_batches, unaccented
from esa_lucene.base.threads import in_parallel
