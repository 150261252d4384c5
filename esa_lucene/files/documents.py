"""The text of PDF, Word, RTF, HTML and Markdown files. A library is imported when it is needed."""

import io
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from esa_lucene.files.cells import cell_text
from esa_lucene.files.encodings import decoded
from esa_lucene.files.formats import OLD_OFFICE
from esa_lucene.files.markup import page_text
from esa_lucene.files.pdf import pdf_text
from esa_lucene.files.streams import DamagedFile, Entry
from esa_lucene.files.tally import UnreadFile, past_the_limit

MAX_DOCUMENT_BYTES = 500_000_000
MAX_MARKUP_BYTES = 50_000_000
_FRONT_MATTER = re.compile(r"(?s)\s*---[ \t]*\n(\w[\w -]*:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)")
_DECLARED_CHARSET = re.compile(rb"""(?i)<meta[^>]+charset=["']?([\w:.-]+)""")
_WORD_PARTS = ("document", "footnotes", "endnotes", "header", "footer")
_WORD_MARKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": " ", "noBreakHyphen": "-"}
_RTF_UNSEEN = re.compile(
    r"\\\\|\\(deleted|v)1?(?![a-z\d]) ?((?:[^{}\\]|\\(?!\1|plain).)*+\\(?:\1[0]|plain) ?)?",
    re.DOTALL,
)


class Document(NamedTuple):
    id: str = ""
    title: str = ""
    text: str = ""
    label: str = ""
    numbered: bool = False
    """Whether the source has no ids, so that this one is made of its place there."""
    file: str = ""
    """The whole path, where the document is a file and its id is that file's name."""
    fields: Mapping[str, Any] = {}
    """The other columns of its row, where a collection keeps them, or all, for an output."""

    @property
    def heading(self) -> str:
        """The title, unless that is only the name of its file."""
        name = self.id.rpartition("/")[2]
        return "" if self.file and self.title in (name, name.rpartition(".")[0]) else self.title

    @property
    def whole(self) -> str:
        """The heading and the text."""
        return self.text if self.text.startswith(self.heading) else f"{self.title}\n{self.text}"


def read_document(entry: Entry, kind: str) -> Document:
    """The text of a file of that `document_format`. It raises `UnreadFile` if there is none."""
    limit = MAX_MARKUP_BYTES if kind in ("HTML", "Markdown") else MAX_DOCUMENT_BYTES
    if len(data := entry.stream.read(limit + 1)) > limit:
        raise past_the_limit(f"{limit:,} bytes")
    try:
        return _READERS[kind](data, entry)
    except (UnreadFile, DamagedFile, ImportError):
        raise
    except UnicodeError as error:
        raise UnreadFile("damaged", entry.undecodable) from error
    except Exception as error:  # The libraries pass on whatever their parsers raise.
        cause = f"it is damaged, or is no {kind} file ({str(error).rstrip('.'):.100})"
        raise UnreadFile("damaged", f"{cause}. Get the file again") from error


def _html(data: bytes, entry: Entry) -> Document:
    declared = not entry.stated_encoding and _DECLARED_CHARSET.search(data[:4096])
    charset = declared[1].decode() if declared else None
    markup = decoded(data, charset, entry.language) if charset else data.decode(entry.encoding)
    text, title = page_text(markup)
    return Document(title=title, text=text)


def _markdown(data: bytes, entry: Entry) -> Document:
    from markdown_it import MarkdownIt

    text, fields = re.sub("\r\n?", "\n", data.decode(entry.encoding).removeprefix("\ufeff")), {}
    if front := _FRONT_MATTER.match(text):
        text, fields = text[front.end() :], _front_matter(front[1])
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    title = cell_text(fields.pop("title", ""))
    return Document(title=title, text=page_text(page)[0], fields=fields)


def _front_matter(source: str) -> dict[str, Any]:
    """Every value is a text, so that the version 1.10 and the country NO stay as written."""
    import yaml

    with suppress(yaml.YAMLError):
        # Aliases could repeat a value without bound.
        if not any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(source)):
            fields = yaml.load(source, yaml.BaseLoader)
            if isinstance(fields, dict):
                return fields
    return dict(re.findall(r"(?m)^(\w[\w -]*): *(.*)", source))


def _word(data: bytes, entry: Entry) -> Document:
    import zipfile

    from lxml import etree

    if data.startswith(OLD_OFFICE):
        raise UnreadFile("encrypted", "it is encrypted, or in Word's old format. Save it as docx")
    parser, pieces = etree.XMLParser(resolve_entities=False, huge_tree=True), []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = [
            part
            for kind in _WORD_PARTS
            for part in archive.infolist()
            if re.fullmatch(rf"word/{kind}\d*\.xml", part.filename)
        ]
        if not parts:
            raise ValueError("it has no text")
        if sum(part.file_size for part in parts) > MAX_MARKUP_BYTES:
            raise past_the_limit(f"{MAX_MARKUP_BYTES:,} bytes of markup")
        for part in parts:
            root = etree.fromstring(archive.read(part), parser)
            for switch in list(root.iterfind(".//{*}r/{*}rPr/{*}vanish")):
                if not {"0", "false", "off"} & set(switch.values()):
                    switch.getparent().getparent().clear()
            # A fallback repeats a text box for older programs.
            etree.strip_elements(root, "{*}del", "{*}moveFrom", "{*}Fallback", "{*}pPr")
            for _, element in etree.iterwalk(
                root, tag=["{*}t", *(f"{{*}}{t}" for t in _WORD_MARKS)]
            ):
                pieces.append(_WORD_MARKS.get(etree.QName(element).localname, element.text or ""))
    lines = (" ".join(line.split()) for line in "".join(pieces).split("\n"))
    return Document(text="\n".join(filter(None, lines)))


def _rtf(data: bytes, entry: Entry) -> Document:
    from striprtf.striprtf import rtf_to_text

    # Deleted or hidden text ends where it is switched off, or else with its group. After \*, a
    # reader leaves out the rest of a group.
    source = _RTF_UNSEEN.sub(
        lambda found: found[0] if not found[1] else "" if found[2] else r"\*",
        data.decode("cp1252", "replace"),
    )
    text = rtf_to_text(source, errors="replace")
    # RTF writes a character past U+FFFF as two halves.
    return Document(text=text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip())


_READERS: dict[str, Callable[[bytes, Entry], Document]] = {
    "PDF": lambda data, entry: Document(text=pdf_text(data, entry.place)),
    "Word": _word,
    "RTF": _rtf,
    "HTML": _html,
    "Markdown": _markdown,
}
