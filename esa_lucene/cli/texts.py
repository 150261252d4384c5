"""The texts and pairs that a command is given."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from esa_lucene.base.errors import InputError
from esa_lucene.cli.options import Encoding, FileOptions

Pair = tuple[str, str]
OptionalText = Annotated[str | None, typer.Argument(show_default=False)]


@dataclass(frozen=True)
class TextArguments:
    files: Annotated[bool, typer.Option("--files", help="The arguments are paths of texts.")] = (
        False
    )
    encoding: Encoding = None

    def texts(self, *arguments: str) -> list[str]:
        if self.files:
            from esa_lucene.files.reading import read_text

            return [read_text(path, self.encoding) for path in arguments]
        for text in arguments:
            # A file called "notes" must not keep anyone from scoring that word.
            if any(mark in text for mark in "./\\") and os.path.isfile(text):  # noqa: PTH113
                raise InputError(
                    f"{text} is a file. Pass --files to read it, or add a space to mean the text."
                )
        return list(arguments)


@dataclass(frozen=True)
class PairArguments(TextArguments, FileOptions):
    a: OptionalText = None
    b: OptionalText = None
    pairs: Annotated[
        Path | None,
        typer.Option(
            "--pairs", help="A table of pairs, a folder of them, or - for standard input."
        ),
    ] = None

    def read(self) -> Iterable[Pair]:
        if self.pairs is None and self.a is not None and self.b is not None:
            a, b = self.texts(self.a, self.b)
            return [(a, b)]
        if self.pairs is not None and self.a is None and not self.files:
            from esa_lucene.files.reading import read_pairs

            return read_pairs(self.pairs, self.reading())
        raise InputError("Give either two texts, each in quotes, or --pairs FILE.")
