"""The command that serves the API and the page: serve."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from esa_lucene.base.errors import InputError
from esa_lucene.base.machine import require_extra
from esa_lucene.cli.options import (
    EncoderName,
    IndexFolder,
    K,
    ScoringFile,
    ScoringOptions,
    index_folder,
)

if TYPE_CHECKING:
    from esa_lucene.server import Part


@dataclass(frozen=True)
class ServerOptions:
    host: Annotated[
        str,
        typer.Option(help="The address to listen on. Any but loopback needs a token in ESA_TOKEN."),
    ] = "127.0.0.1"
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port to listen on. 0 takes a free one.")
    ] = 8000
    allow_host: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME[:PORT]",
            help="Also answer under this host name, as behind a proxy. May be repeated.",
        ),
    ] = None
    collection: Annotated[
        Path | None, typer.Option(help="Also serve this collection, which `esa collect` made.")
    ] = None

    def serve(self, parts: Callable[[], Sequence["Part"]]) -> None:
        require_extra("serve", "The server", "fastapi", "uvicorn")
        from esa_lucene.server import run

        run(parts, self.host, self.port, self.allow_host or ())


def serve(
    server: ServerOptions,
    index: IndexFolder = None,
    k: K = None,
    scoring: ScoringFile = None,
    encoder: EncoderName = None,
) -> None:
    """Serve a web page and a JSON API for an index or a collection.

    Example: esa serve --collection indexes/notes
    """

    def parts() -> list["Part"]:
        from esa_lucene.server import Latest, scoring_part

        if server.collection:
            if k is not None or scoring:
                raise InputError("A collection keeps its own --k and --scoring. Leave them out.")
            return collection_parts(server.collection, index, encoder)
        folder, options = index_folder(index), ScoringOptions(k, scoring=scoring, encoder=encoder)
        return [
            scoring_part(Latest(lambda: options.open(folder), lambda esa: esa.index.is_current))
        ]

    server.serve(parts)


def collection_parts(folder: Path, index: Path | None, encoder: str | None = None) -> list["Part"]:
    """Those of its index, and its own."""
    from esa_lucene.collection.model import Collection
    from esa_lucene.server import Latest, scoring_part
    from esa_lucene.server.collection import collection_part

    latest = Latest(
        lambda: Collection.open(folder, index, encoder=encoder),
        lambda opened: opened.esa.index.is_current,
    )
    return [scoring_part(lambda: latest().esa), collection_part(latest)]
