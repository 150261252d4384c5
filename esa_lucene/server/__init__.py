"""The API and the page. It parses and answers; the work stays in the library."""

from esa_lucene.server.app import Latest, Part, create_app
from esa_lucene.server.running import run
from esa_lucene.server.schemas import Body, Text, blaming
from esa_lucene.server.scoring import scoring_part
from esa_lucene.server.workload import Kept
