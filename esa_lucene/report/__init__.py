"""Tables and figures as CSV, LaTeX, PNG and PDF, and as one self-contained page."""

from esa_lucene.report.folder import check_out
from esa_lucene.report.parts import Figure, Section, Table
from esa_lucene.report.write import versions, write_report

__all__ = ["Figure", "Section", "Table", "check_out", "versions", "write_report"]
