"""The text of a PDF, with what has been filled into its form."""

import ctypes
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

from esa_lucene.base.progress import log
from esa_lucene.files.streams import MAX_RECORD_CHARACTERS
from esa_lucene.files.tally import UnreadFile, past_the_limit

MAX_PAGES = 10_000
_pdfium = threading.Lock()
"""PDFium crashes if two threads call it, even for two documents."""


def pdf_text(data: bytes, place: str) -> str:
    """The text of every page. It raises `UnreadFile` if there is none. `place` names the file."""
    with _pdfium:
        pages, scanned = _pages(data)
    text = _rejoined(re.sub("[\xad\r]", "", "\n".join(filter(None, pages))))
    if len(re.findall("[\0-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]", text)) >= len(text) / 5:
        raise UnreadFile("scanned", "it is scanned, or has no text to copy. Run OCR on it first")
    if scanned:
        message = "%s: %d of its %d pages are scanned, so they are not read. Run OCR on it."
        log.warning(message, place, scanned, len(pages))
    return text


def _pages(data: bytes) -> tuple[list[str], int]:
    """Each page's text, and how many are only a picture."""
    import pypdfium2 as pdfium

    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise UnreadFile("encrypted", "it is encrypted. Save it without a password") from error
        raise
    pages, scanned, size = [], 0, 0
    with closing(document):
        if len(document) > MAX_PAGES:
            raise past_the_limit(f"{MAX_PAGES:,} pages")
        if document.get_formtype() == pdfium.raw.FORMTYPE_ACRO_FORM:
            document.init_forms()
        for page in document:
            # Left to the garbage collector, these would be closed outside the lock.
            with closing(page), closing(page.get_textpage()) as printed:
                text = printed.get_text_range().strip()
                scanned += not text and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
                pages.append("\n".join(filter(None, [text, *_filled_in(page)])))
            if (size := size + len(pages[-1])) > MAX_RECORD_CHARACTERS:
                raise past_the_limit(f"{MAX_RECORD_CHARACTERS:,} characters")
    return pages, scanned


def _filled_in(page: Any) -> Iterator[str]:
    """The values of a page's visible fields, and what has been typed onto it."""
    from pypdfium2 import raw

    form = page.pdf.formenv
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
            pass
        elif kind == raw.FPDF_ANNOT_FREETEXT:
            yield _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        elif kind == raw.FPDF_ANNOT_WIDGET and form:
            value = _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
            if raw.FPDFAnnot_IsChecked(form, annotation):
                yield f"{_string(raw.FPDFAnnot_GetFormFieldName, form, annotation)}: {value}"
            elif raw.FPDFAnnot_GetFormFieldType(form, annotation) > raw.FPDF_FORMFIELD_RADIOBUTTON:
                yield value
        raw.FPDFPage_CloseAnnot(annotation)


def _string(read: Callable[..., int], *arguments: Any) -> str:
    """PDFium first says how many bytes a string has, and then writes it as UTF-16."""
    size = read(*arguments, None, 0)
    read(*arguments, buffer := (ctypes.c_ushort * (size // 2))(), size)
    return bytes(buffer).decode("utf-16-le", "replace").replace("\r", "\n").strip("\0 \n")


def _rejoined(text: str) -> str:
    """PDFium marks a hyphen at a line's end. It stays if the rest of the text shows a compound."""
    words = set(re.findall(r"\w+", re.sub("[\ufffe\x02]", "_", text).lower()))

    def joined(broken: re.Match[str]) -> str:
        head, tail = broken.groups()
        compound = tail[0].isupper() or (len(tail) > 3 and tail in words)
        return head + "-" * (compound and (head + tail).lower() not in words) + tail

    return re.sub("[\ufffe\x02]", "", re.sub(r"\b(\w++)[\ufffe\x02](\w+)", joined, text))
