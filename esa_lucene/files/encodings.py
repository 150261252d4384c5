"""The encoding of some bytes, chosen from those that are likely for a language."""

import codecs
import re
from contextlib import suppress

from esa_lucene.base.errors import InputError

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Two code pages of one script are hard to tell apart in a short file, so each language has few.
_WESTERN = ("cp1252",)
_OTHER_SCRIPTS = ("cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "big5", "cp949")
_BY_LANGUAGE = {
    language: encodings
    for languages, encodings in {
        "cs hu pl ro": ("cp1250", "iso8859-2"),
        "bg ru uk": ("cp1251", "koi8-r", "koi8-u", "cp866"),
        "sr": ("cp1251", "cp1250"),
        "el": ("cp1253", "iso8859-7"),
        "tr": ("cp1254",),
        "ar fa": ("cp1256",),
        "et lt lv": ("cp1257",),
        "ja": ("cp932", "euc-jp"),
        "ko": ("cp949",),
        "zh": ("gb18030", "big5"),
        "other": (*_WESTERN, "cp1250", "cp874"),
    }.items()
    for language in languages.split()
}


def named_encoding(name: str) -> str:
    """Python's name for the encoding that a user gave."""
    try:
        b"x".decode(name, "ignore")
    except LookupError:
        raise InputError(
            f"There is no encoding {name!r}. Give --encoding a name such as utf-8, utf-16, cp1251 "
            "or shift_jis."
        ) from None
    return codecs.lookup(name).name


def decoded(data: bytes, charset: str | None, language: str) -> str:
    """Bytes that name their own `charset`, which is taken as browsers take it."""
    import webencodings

    declared = webencodings.lookup(charset or "")
    name = declared.codec_info.name if declared else charset or "utf-8"
    # Browsers read these two as their supersets, and Python's codecs do not.
    if name == "iso2022_jp" and b"\x1b(I" not in data:
        name, data = "iso2022_jp_2004", data.replace(b"\x1b$B", b"\x1b$(Q")
    name = {"gbk": "gb18030", "iso2022_jp": "iso2022_jp_ext"}.get(name, name)
    # Much that says ASCII or Latin-1 is UTF-8.
    for encoding in ("utf-8", name) if name == "cp1252" else (name,):
        with suppress(LookupError, ValueError):
            return data.decode(encoding)
    return data.decode(detect_encoding(data, language), "replace")


def detect_encoding(head: bytes, language: str) -> str:
    """The encoding of a text that starts with `head`."""
    # Most files are UTF-8, and need not wait for chardet. A few stray bytes do not change that.
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(head, len(head) < 1 << 16)
    outside_ascii = len(text) - len(text.encode("ascii", "ignore"))
    if "\0" not in text and 4 * text.count("\ufffd") <= outside_ascii:
        return "utf-8"
    import chardet

    likely = _UNICODE + _BY_LANGUAGE.get(language, _WESTERN)
    # Text in another script has whole words outside ASCII. Without this, "café" can be "cafй".
    likely += _OTHER_SCRIPTS if re.search(rb"[\x80-\xff]{3}", head) else ()
    found = chardet.detect(
        head,
        max_bytes=len(head),
        include_encodings=likely,
        compat_names=False,
        prefer_superset=True,
        no_match_encoding=None,
    )
    return found["encoding"] or "utf-8"
