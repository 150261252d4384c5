"""What a file holds, by its first bytes and its suffix."""

import re

from esa_lucene.files.cells import column_name
from esa_lucene.files.headings import role_of, spelled_out
from esa_lucene.files.streams import Entry

ZIP, OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
MBOX_LINE = re.compile(rb"From (?:\r?\n|(\S+ +)+?\w{3},? .*\d\d:\d\d)")
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods"}
_JSON_START = re.compile(r'\[?\s*\{\s*"[^"\n]*"\s*:|\[\s*\[?\s*"(?:[^"\\\n]|\\.)*+"\s*[,\]]')
_DOCUMENT_SUFFIXES = {".pdf": "PDF", ".docx": "Word", ".md": "Markdown", ".markdown": "Markdown"}
_DOCUMENT_SUFFIXES |= dict.fromkeys((".html", ".htm", ".xhtml"), "HTML")
_REFERENCES = {
    "RIS": re.compile(r"(.*\n){0,10}?TY  ?- ?\w+ *\n[A-Z][A-Z\d]  ?-"),
    "PubMed": re.compile(r"PMID- \d+ *\n[A-Z ]{4}- "),
    "Web of Science": re.compile(r"(FN .*\nVR .*\n)?PT [A-Z] *\n[A-Z]{2} "),
    "EndNote": re.compile(r"%0 [A-Z].*\n%\S "),
}
_MAIL_HEADER = re.compile(rb"([!-9;-~]+:.*\n([ \t].*\n)*+)++")
_AS_RIS = "Export the references as RIS"
# These are made of text, but what they hold is not prose.
_UNREAD_TEXT = {
    f"BibTeX. {_AS_RIS}": re.compile(r"(?ms).{0,300}?^@\w+\s*\{[^\s,]*,\s*\w+\s*="),
    "PubMed's text for print. Save the citations in the format PubMed or CSV": re.compile(
        r"(?s)1[.:] (?>(?:(?!\n2[.:] ).)*?\bPMID: \d).*?\n2[.:] "
    ),
    f"Scopus's text for print. {_AS_RIS}": re.compile(r"Scopus\s+EXPORT DATE"),
    "a calendar or an address book": re.compile("BEGIN:V(CALENDAR|CARD)"),
    "PostScript. Save it as PDF": re.compile("%!PS"),
}
_CODE_SUFFIXES = {".css", ".js", ".svg", ".ipynb", ".bib", ".msf"}


def document_format(entry: Entry) -> str | None:
    """PDF, Word, RTF, HTML or Markdown, for a file that is one document with a layout."""
    head = entry.head
    if head[:1024].lstrip().startswith(b"%PDF-"):
        return "PDF"
    if head.startswith(b"{\\rtf"):
        return "RTF"
    if entry.suffix in _TABLE_SUFFIXES:
        return None
    if head.startswith(ZIP) and b"word/document" in head:
        return "Word"
    by_suffix = _DOCUMENT_SUFFIXES.get(entry.suffix)
    return by_suffix or ("HTML" if _is_page(entry) else None)


def container_of(entry: Entry) -> str | None:
    """The format of a file that holds records. None if neither content nor suffix says so."""
    head = entry.head
    if head.startswith(b"PAR1") and b"\0" in head:
        return "Parquet"
    if document_format(entry) or entry.suffix in _CODE_SUFFIXES or _is_page(entry):
        return None
    if head.startswith((ZIP, OLD_OFFICE)):
        workbook = entry.suffix != ".pptx" and re.search(b"xl/work|ent.spreadsheet", head)
        return "table" if entry.suffix in _TABLE_SUFFIXES or workbook else None
    if MBOX_LINE.match(head[:300]) and _MAIL_HEADER.match(head[:9999].partition(b"\n")[2]):
        return "mbox"
    fields = (found := _MAIL_HEADER.match(head[:99_999])) and found[0].lower()
    mailed = fields and b"from:" in fields and re.search(b"(message-id|mime-version):", fields)
    if entry.suffix in (".eml", ".mbox") or mailed:
        return "mbox" if entry.suffix == ".mbox" else "mail"
    opening = entry.opening[:5000].replace("\r\n", "\n").replace("\r", "\n")
    references = next((name for name, start in _REFERENCES.items() if start.match(opening)), None)
    if references or entry.suffix == ".ris":
        return references or "RIS"
    if entry.root_tag == "PubmedArticleSet":
        return "PubMed XML"
    if entry.is_binary:
        return None
    return "table" if entry.suffix in _TABLE_SUFFIXES else _json_format(entry)


def unknown_format(entry: Entry) -> str | None:
    """For a file that is no container: None if it is a document or plain text, else what it is."""
    if document_format(entry) or not entry.head:
        return None
    if entry.head.startswith(OLD_OFFICE):
        return "an old or encrypted Office file. Save it as docx, xlsx or eml"
    if _is_page(entry):
        return "a web page under a spreadsheet's name. Open it, and save it as xlsx"
    named = next((name for name, start in _UNREAD_TEXT.items() if start.match(entry.opening)), None)
    if named or (entry.is_plain_text and entry.suffix not in _CODE_SUFFIXES):
        return named
    kind = "XML" if entry.root_tag else entry.suffix or "binary data"
    return f"{kind}. Save it as plain text, a table, PDF or docx"


def is_table(entry: Entry, alone: bool, has_given_columns: bool, by_line: bool) -> bool:
    """Whether it holds records. In plain text that is not `alone`, only a header shows that."""
    if (container := container_of(entry)) or by_line or not entry.is_plain_text:
        return bool(container)
    if document_format(entry):
        return False
    lines = entry.opening.splitlines()[:20] or [""]
    cells = re.split("[\t,;|]", lines[0][:5000])
    roles = set(map(role_of, spelled_out(list(map(column_name, cells))))) - {None}
    headed = cells[1:] and roles & {"text", "title"} and not any(c[:1] == " " for c in cells)
    tabbed = lines[1:] and all(re.match(r"[^\t]+\t", line) for line in lines if line)
    return bool((headed or tabbed or has_given_columns) if alone else headed and len(roles) > 1)


def _is_page(entry: Entry) -> bool:
    return entry.root_tag.lower() == "html" or entry.opening[:14].lower() == "<!doctype html"


def _json_format(entry: Entry) -> str | None:
    opening, named_lines = entry.opening, entry.suffix in (".jsonl", ".ndjson")
    if not (named_lines or entry.suffix == ".json" or _JSON_START.match(opening)):
        return None
    if re.match(r"\{[ \t]*[\r\n]|\[\s*[\r\n{\[]", opening):
        return "JSON"
    two_lines = re.match(r"[^\r\n]*[\]}][ ,]*[\r\n]+[\[{]", opening)
    objects = named_lines or (entry.suffix != ".json" and opening[0] == "{")
    return "JSON Lines" if two_lines or objects else "JSON"
