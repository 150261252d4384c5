"""Mail, in an eml file or an mbox, as rows with a title, a date and a text."""

import email
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from email import utils
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from functools import partial
from typing import Any

from esa_lucene.files.cells import Row
from esa_lucene.files.encodings import decoded
from esa_lucene.files.formats import MBOX_LINE
from esa_lucene.files.markup import page_text
from esa_lucene.files.replies import split_reply
from esa_lucene.files.streams import Entry
from esa_lucene.files.tally import Tally, UnreadFile

MAX_MESSAGE_BYTES = 200_000_000
_ENCODED_WORD = r"=\?[^?\s]+\?[bBqQ]\?[^?]*\?="
_ENCODED_WORDS = re.compile(rf"{_ENCODED_WORD}(?: ?{_ENCODED_WORD})*")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


def mail_rows(entry: Entry, is_mbox: bool, tally: Tally) -> Iterator[Row]:
    """A row for each message. Its id is its Message-ID in an mbox, and else its file's name."""
    uses: Counter[str] = Counter()
    messages = _split(entry) if is_mbox else [entry.stream.read(MAX_MESSAGE_BYTES + 1)]
    for number, data in enumerate(messages, 1):
        try:
            fields = _fields(data, entry.language)
        except UnreadFile as error:
            if not is_mbox:
                raise
            tally.unread(f"{entry.place}, message {number:,}", error)
            continue
        if fields is None:
            tally.left_out["deleted"] += 1
            continue
        if not is_mbox:
            fields["id"] = entry.name
        elif id := fields["id"]:
            uses[id] += 1  # What was sent to a list comes back with the same id and a footer.
            fields["id"] += f" ({uses[id]})" * (uses[id] > 1)
        yield Row(number, fields)


def _split(entry: Entry) -> Iterator[bytes]:
    """The `mailbox` module needs a path, which a compressed file or a pipe does not have."""
    message = bytearray()
    for line in iter(partial(entry.stream.readline, 1 << 20), b""):
        if line.startswith(b"From ") and MBOX_LINE.match(line[:300]):
            yield from [bytes(message)] * bool(message.strip())
            message.clear()
        elif len(message) <= MAX_MESSAGE_BYTES:
            message += line[1:] if line[:1] == b">" and re.match(b">+From ", line) else line
    yield from [bytes(message)] * bool(message.strip())


def _fields(data: bytes, language: str) -> dict[str, str] | None:
    """None for a message that has been deleted."""
    if len(data) > MAX_MESSAGE_BYTES:
        raise UnreadFile("too large", f"it is past the limit of {MAX_MESSAGE_BYTES:,} bytes")
    try:
        # The older policy leaves headers unparsed, which is quicker and never fails on a bad one.
        message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"))
        text = _body(message, language)
    except RecursionError:
        raise UnreadFile("damaged", "its parts are nested too deeply") from None
    headers = {name.lower(): value for name, value in message.raw_items()}
    if not headers:
        raise UnreadFile("damaged", "it has no headers, so it is no mail. Get the file again")
    if message.get_content_type() in _ENCRYPTED:
        raise UnreadFile("encrypted", "it is encrypted or sealed. Save it as plain mail")

    # Thunderbird only marks a message as deleted, until its folder is compacted.
    if re.fullmatch("...[89a-f]", headers.get("x-mozilla-status", "").strip().lower()):
        return None

    def header(name: str) -> str:
        raw = headers.get(name, "").encode("ascii", "surrogateescape")
        unfolded = " ".join(decoded(raw, None, language).split())
        return _ENCODED_WORDS.sub(lambda found: _decoded_words(found[0], language), unfolded)

    date = header("date")
    with suppress(ValueError, OverflowError):
        date = utils.parsedate_to_datetime(date).isoformat()
    fields = {"id": header("message-id").strip("<>"), "title": header("subject"), "date": date}
    text, quoted = split_reply(text, fields["title"], is_reply="in-reply-to" in headers)
    people = {name: header(name) for name in ("from", "to", "cc")}
    return fields | people | {"text": text, "quoted": quoted}


def _body(part: Message, language: str) -> str:
    """The text that a mail program shows: the last of the alternatives, and no attached file."""
    payload: Any = part.get_payload() if part.is_multipart() else part.get_payload(decode=True)
    kind = part.get_content_type()
    if kind == "multipart/alternative" and part.is_multipart():
        return next(filter(None, (_body(inner, language) for inner in payload[::-1])), "")
    if part.is_multipart():
        return "\n".join(filter(None, (_body(inner, language) for inner in payload)))
    if kind not in ("text/plain", "text/html") or part.get_content_disposition() == "attachment":
        return ""
    text = decoded(payload, part.get_content_charset(), language).replace("\r\n", "\n")
    return page_text(text, marking_quotations=True)[0] if kind == "text/html" else text.strip()


def _decoded_words(words: str, language: str) -> str:
    try:
        parts = decode_header(words)
    except HeaderParseError:
        return words
    return "".join(decoded(data, charset, language) for data, charset in parts)
