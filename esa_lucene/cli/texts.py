"""The texts and pairs that a command is given."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from esa_lucene.base.errors import InputError
from esa_lucene.cli.options import Encoding, FileOptions, SkipBad

if TYPE_CHECKING:
    from esa_lucene.files.documents import Document

Pair = tuple[str, str]
_TEXT = "A word, or any text in quotes."
Text = Annotated[str, typer.Argument(help=_TEXT)]
OptionalText = Annotated[str | None, typer.Argument(help=_TEXT, show_default=False)]


@dataclass(frozen=True)
class TextArguments:
    files: Annotated[
        bool, typer.Option("--files", help="Read each text from the file that its argument names.")
    ] = False
    encoding: Encoding = None

    def texts(self, *arguments: str, language: str = "en") -> list[str]:
        if self.files:
            from esa_lucene.files.reading import read_text

            return [read_text(path, self.encoding, language) for path in arguments]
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
            "--pairs",
            help="Score each row of this table. It may also be a folder, or - for standard input.",
        ),
    ] = None

    def __post_init__(self) -> None:
        two_texts = self.pairs is None and self.a is not None and self.b is not None
        if not two_texts and (self.pairs is None or self.a is not None or self.files):
            raise InputError("Give either two texts, each in quotes, or --pairs FILE.")

    def read(self, language: str, out: Path | None) -> Iterable[dict[str, Any]]:
        """Records with `a` and `b` and, for `out`, their rows. `language` is the index's, and says
        which encodings are likely."""
        if self.pairs is None:
            a, b = self.texts(self.a or "", self.b or "", language=language)
            return [{"a": a, "b": b, "row": {"a": a, "b": b}}]
        from esa_lucene.files import read_records
        from esa_lucene.files.records import PAIRS

        files, shape = self.source(self.pairs, out, language), PAIRS._replace(with_row=bool(out))
        return read_records(files, shape, self.reading(), progress="Scoring")


@dataclass(frozen=True)
class DocumentArguments(TextArguments, FileOptions):
    file: Annotated[
        Path | None,
        typer.Option(
            help="Read the texts from this table, document, folder or file of lines, or - for "
            "standard input."
        ),
    ] = None
    skip_bad: SkipBad = False

    def read(
        self, arguments: Sequence[str], out: Path | None, language: str = "en"
    ) -> Iterable["Document"]:
        from esa_lucene.files import Tally
        from esa_lucene.files.documents import Document
        from esa_lucene.files.records import TEXTS
        from esa_lucene.sources.reading import read_documents

        if bool(arguments) == (self.file is not None):
            raise InputError("Give either text, in quotes, or --file FILE.")
        if self.file is None:
            ids = arguments if self.files else map(str, range(1, len(arguments) + 1))
            typed = zip(ids, self.texts(*arguments, language=language), strict=True)
            return [Document(id, "", text, numbered=True) for id, text in typed]
        files, shape = self.source(self.file, out, language), TEXTS._replace(with_row=bool(out))
        documents = read_documents(files, shape, self.reading(), Tally(self.skip_bad))
        # A table's title is in its text already, and a file's name is no part of its text.
        return (d if d.file else d._replace(text=d.whole) for d in documents)
