"""Tables and figures as CSV, LaTeX, PNG and PDF, and as one self-contained page."""

from esa_lucene.base.version import versions
from esa_lucene.report.plotting import Figure, save_picture
from esa_lucene.report.tables import Table, scores_table
from esa_lucene.report.write import Report, Reproduction, Section
