"""The command that serves the API and the page: serve."""

from typing import TYPE_CHECKING

from esa_lucene.cli import ServerOptions, collection_parts
from tsa.cli.options import ModelOptions

if TYPE_CHECKING:
    from esa_lucene.server import Part


def serve(model: ModelOptions, server: ServerOptions) -> None:
    """Serve the page and the API of `esa serve`, with a view of a model's time series.

    Example: tsa serve --model indexes/news
    """

    def parts() -> list["Part"]:
        from esa_lucene.server import Latest, scoring_part
        from tsa.server.routes import time_part

        tsa = Latest(model.open, lambda opened: opened.is_current)
        if server.collection:
            return [time_part(tsa), *collection_parts(server.collection, None)]
        scoring = [scoring_part(lambda: tsa().esa)] if tsa().esa else []  # type: ignore[arg-type, return-value]
        return [time_part(tsa), *scoring]

    server.serve(parts)
