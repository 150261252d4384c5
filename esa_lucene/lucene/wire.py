"""The bytes that cross the bridge. `Request.java` and `Reply.java` are the other side."""

import itertools
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from esa_lucene.base.errors import JavaError

_TYPES = {"i": "<i4", "d": "<f8", "b": "u1", "s": "u1", "!": "u1"}


def pack(arguments: Iterable[Any]) -> bytes:
    """Pack ints, strings, paths, lists of strings or bytes, and arrays as 32-bit numbers."""
    return b"".join(piece for argument in arguments for piece in _pieces(argument))


def unpack(reply: bytes) -> list[Any]:
    """Read arrays and strings, or raise the failure that Java reports."""
    values: list[Any] = []
    offset = 0
    while offset < len(reply):
        code, count = struct.unpack_from("<ii", reply, offset)
        array = np.frombuffer(reply, _TYPES[chr(code)], count, offset + 8)
        offset += 8 + array.nbytes
        if chr(code) == "!":
            raise _failure(*array.tobytes().decode().split(":", 1))
        values.append(array.tobytes().decode() if chr(code) == "s" else array)
    return values


def strings(sizes: np.ndarray, joined: str) -> list[str]:
    """The two values that Java makes of an array of strings."""
    ends = itertools.accumulate(sizes.tolist(), initial=0)
    return [joined[start:end] for start, end in itertools.pairwise(ends)]


def _pieces(argument: Any) -> Iterator[bytes]:
    if isinstance(argument, int):
        yield struct.pack("<i", argument)
    elif isinstance(argument, str):
        encoded = argument.encode(errors="replace")
        yield struct.pack("<i", len(encoded)) + encoded
    elif isinstance(argument, Path):
        # As a URI it keeps its bytes, whatever the locale of Java.
        yield from _pieces(argument.absolute().as_uri())
    elif isinstance(argument, np.ndarray):
        yield struct.pack("<i", len(argument))
        yield argument.astype("<f4" if argument.dtype.kind == "f" else "<i4", copy=False).tobytes()
    else:
        # A lone surrogate becomes "?", which no analyzer keeps.
        texts = [t.encode("utf-8", "replace") if isinstance(t, str) else t for t in argument]
        yield struct.pack(f"<{len(texts) + 1}i", len(texts), *map(len, texts))
        yield b"".join(texts)


def _failure(kind: str, message: str) -> Exception:
    if kind == "io":
        return OSError(message)
    if kind == "memory":
        return JavaError(
            f"Java ran out of memory ({message}). Give it more, for example with ESA_JAVA_HEAP=8g, "
            "or use fewer threads with ESA_THREADS."
        )
    return JavaError(f"Lucene failed: {message}")
