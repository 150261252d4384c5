"""The options that several commands take, each declared once."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from esa_lucene.base.errors import InputError

if TYPE_CHECKING:
    from esa_lucene.files.listing import SourceFiles
    from esa_lucene.files.records import ReadOptions
    from esa_lucene.model import ESA

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
SkipBad = Annotated[
    bool, typer.Option("--skip-bad", help="Skip and count the records that cannot be read.")
]
Gold = Annotated[
    Path | None,
    typer.Option(
        help="A folder that has a subfolder for each benchmark. Without it, they are downloaded."
    ),
]
IndexFolder = Annotated[
    Path | None,
    typer.Option(
        "--index",
        help="The folder that `esa build` made. Default: the one that ESA_INDEX names, or the "
        "starter index.",
    ),
]
K = Annotated[
    int | None,
    typer.Option(
        "--k",
        help="Use the articles that have at least K distinct words. Default: 200, or the only "
        "K built.",
    ),
]
ScoringFile = Annotated[
    Path | None,
    typer.Option("--scoring", help="Score with the settings in this file, which `esa tune` wrote."),
]
EncoderName = Annotated[
    str | None,
    typer.Option(
        metavar="minilm|MODEL|FOLDER|none",
        help="Add a small pretrained model to `tuned`, for everyday language. Default: the one "
        "that `build` or `collect` was given, or none.",
    ),
]
OutFile = Annotated[
    Path | None,
    typer.Option(
        "--out", help="Write the result to this .csv, .tsv, .jsonl, .json or .parquet file."
    ),
]
Lines = Annotated[
    bool, typer.Option("--lines", help="Read each line of a text file as a document.")
]
Encoding = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="The files' encoding, such as cp1250. By default it is detected."
    ),
]


def choice(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


@dataclass(frozen=True)
class FileOptions:
    columns: Annotated[
        str | None,
        choice(
            "ROLE=COLUMN,...",
            "Name a table's columns by heading or by number, as in text=body,id=1. The roles "
            "are a, b, rating, text, title, id, date and label. text=title+body joins two "
            "columns, and id=none takes no id.",
        ),
    ] = None
    encoding: Encoding = None

    def reading(self, language: str = "en") -> "ReadOptions":
        from esa_lucene.files.records import ReadOptions

        return ReadOptions(self.columns, self.encoding, language=language)

    def source(self, path: Path, out: Path | None, language: str) -> "SourceFiles":
        """The files of a path, among which `out` must not lie."""
        from esa_lucene.files.listing import SourceFiles

        files = SourceFiles(path, self.encoding, language=language)
        if out:
            files.check_outside(out)
        return files


@dataclass(frozen=True)
class ScoringOptions:
    k: K = None
    enrichment: Annotated[
        str | None,
        choice(
            "none|wordnet|wiki|wikidef",
            "Add context to each text: its WordNet synonyms, the abstracts of its best "
            "articles, or its own article's abstract. Default: none.",
        ),
    ] = None
    context: Annotated[
        str | None,
        choice(
            "literal|balanced",
            "Whether a text and its context are one query (literal), or the text outweighs "
            "its context (balanced). Default: literal for wordnet, and otherwise balanced.",
        ),
    ] = None
    concepts: Annotated[
        int | None,
        typer.Option(help="How many concepts a vector keeps. 0 keeps all. Default: the recipe's."),
    ] = None
    norm: Annotated[
        str | None,
        choice(
            "sqrt|length|none|cosine",
            "How an article's length lowers its weight. Default: the recipe's.",
        ),
    ] = None
    coord: Annotated[
        bool | None,
        typer.Option(
            "--coord/--no-coord",
            help="Favour the articles that have more of the text's words. Default: the recipe's.",
        ),
    ] = None
    text_vector: Annotated[
        str | None,
        choice(
            "query|sum",
            "Whether a text is one query or the sum of its words' vectors. Default: the recipe's.",
        ),
    ] = None
    scoring: ScoringFile = None
    encoder: EncoderName = None

    def open(self, index: Path | None, **more: Any) -> "ESA":
        from esa_lucene.model import ESA

        others = ("k", "enrichment", "context", "scoring")
        settings = {
            name: v for name, v in vars(self).items() if name not in others and v is not None
        }
        return ESA.open(index_folder(index), self.k, recipe=self.scoring, **settings | more)

    @property
    def enriched(self) -> dict[str, Any]:
        """The keywords for the methods of `ESA`."""
        return {"enrichment": self.enrichment, "context": self.context}


def index_folder(given: Path | None) -> Path:
    from esa_lucene.building.default_index import default_index
    from esa_lucene.lucene.class_archive import is_damaged
    from esa_lucene.lucene.runtime import class_path, is_running

    was_running = is_running()
    folder = given or default_index()
    # Java runs by now only if the starter has just been built.
    if (is_running() and not was_running) or is_damaged(class_path()):
        from esa_lucene.cli.indexing import shorten_later_starts
        from esa_lucene.index.manifest import Index

        shorten_later_starts(Index.open(folder))
    return folder


def named_values(option: str, given: list[str]) -> dict[str, str]:
    values = {}
    for text in given:
        name, _, value = (part.strip() for part in text.partition("="))
        if not name or not value or name in values:
            raise InputError(f"{option} takes NAME=VALUE, and each name once; not {text!r}.")
        values[name] = value
    return values


def default_out(source: Path, ending: str = "") -> Path:
    if str(source) == "-":
        raise InputError("Standard input has no name to build under. Give --out a folder.")
    name = source.resolve().name.lstrip(".").partition(".")[0]
    return Path("indexes", name.replace(":", "-") + ending)


def parse_ks(text: str | None) -> list[int] | None:
    """Read a `--k` option such as "200,500"."""
    if text is None:
        return None
    try:
        return [int(part) for part in text.split(",")]
    except ValueError:
        raise InputError(f"--k takes whole numbers such as 200,500, not {text!r}.") from None
