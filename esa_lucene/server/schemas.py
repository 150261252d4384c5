"""What all requests share: their limits, and errors that name the field and the remedy."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from fastapi import Response
from pydantic import BaseModel, ConfigDict, Field

from esa_lucene.base.errors import InputError
from esa_lucene.base.tables import records_csv
from esa_lucene.base.texts import MAX_TEXT_CHARACTERS, shortened

MAX_BODY_BYTES, MAX_BATCH = 32_000_000, 100_000
Text = Annotated[str, Field(max_length=MAX_TEXT_CHARACTERS)]
Texts = Annotated[list[Text], Field(max_length=MAX_BATCH)]
CSV: dict[int | str, dict[str, Any]] = {200: {"content": {"text/csv": {}}}}
_MOST_CELLS = 2_000_000
_JSON = "Send one JSON object, with the header Content-Type: application/json."
_REMEDIES = {
    "missing": "Add it.",
    "extra_forbidden": "Remove it: /openapi.json lists the fields.",
    "string_too_long": "Split it.",
    "too_long": "Send fewer at a time.",
}


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Enriched(Body):
    enrichment: Literal["none", "wordnet", "wiki", "wikidef"] | None = None
    context: Literal["literal", "balanced"] | None = None

    def chosen(self) -> dict[str, Any]:
        return {"enrichment": self.enrichment, "context": self.context}


class Problem(BaseModel):
    detail: str
    """The cause and the remedy."""
    field: str | None = None


class Refusal(Exception):
    def __init__(self, status: int, detail: str, field: str | None = None) -> None:
        self.status, self.problem = status, Problem(detail=detail, field=field)


@contextmanager
def blaming(field: str, status: int = 422) -> Iterator[None]:
    """What the library refuses in the block is this field's fault."""
    try:
        yield
    except InputError as error:
        raise Refusal(status, f"{field}: {error}", field) from None


def csv_file(name: str, example: Any, records: Iterable[Any]) -> Response:
    """The answer of a route that has `CSV` among its responses."""
    headers = {"content-disposition": f'attachment; filename="{name}.csv"'}
    return Response(records_csv(example, records), headers=headers, media_type="text/csv")


def check_answer(cells: int) -> None:
    """Refuse texts whose answer would hold so many values."""
    if cells > _MOST_CELLS:
        raise Refusal(413, "texts: The answer would be too large. Send fewer at a time.", "texts")


def invalid(error: dict[str, Any]) -> Refusal:
    """From pydantic's account, without the input that it quotes."""
    kind, place = error["type"], error["loc"][1:]
    if not place or kind == "json_invalid":
        return Refusal(422, f"The body is not what this route takes. {_JSON}", "body")
    field = shortened("".join(f"[{p}]" if type(p) is int else f".{p}" for p in place)[1:], 100)
    too_large = kind == "string_too_long" or (kind == "too_long" and not place[1:])
    remedy = _REMEDIES.get(kind, "") if too_large or kind != "too_long" else ""
    remedy = remedy or "Mend it: /openapi.json has each field's type."
    return Refusal(413 if too_large else 422, f"{field}: {error['msg']}. {remedy}", field)
