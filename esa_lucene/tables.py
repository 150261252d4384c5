"""Scores and vectors as new columns of a table: of pandas, Dask or Spark."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pyarrow

from esa_lucene.base.errors import InputError
from esa_lucene.files.cells import cell_text
from esa_lucene.model import ESA

Compute = Callable[..., list[pyarrow.Array]]


def with_scores(
    table: Any, esa: ESA, a: str = "a", b: str = "b", name: str = "score", **enrichment: Any
) -> Any:
    """The table with a new column: the relatedness of two of its own. A missing text scores 0."""
    return _with(table, [a, b], {name: pyarrow.float64()}, partial(_scores, esa, enrichment))


def with_vectors(table: Any, esa: ESA, text: str = "text", **enrichment: Any) -> Any:
    """The table with each text's row of `transform`, as the lists `concepts` and `weights`."""
    types = {
        "concepts": pyarrow.list_(pyarrow.int32()),
        "weights": pyarrow.list_(pyarrow.float32()),
    }
    return _with(table, [text], types, partial(_vectors, esa, enrichment))


def _scores(esa: ESA, enrichment: dict[str, Any], a: list[str], b: list[str]) -> list[Any]:
    return [pyarrow.array(esa.score_pairs(zip(a, b, strict=True), **enrichment))]


def _vectors(esa: ESA, enrichment: dict[str, Any], texts: list[str]) -> list[Any]:
    rows = esa.transform(texts, **enrichment)
    parts = rows.indices.astype("int32"), rows.data
    return [pyarrow.ListArray.from_arrays(rows.indptr.astype("int32"), part) for part in parts]


def _with(table: Any, read: list[str], added: dict[str, Any], compute: Compute) -> Any:
    names = list(table.columns)
    if missing := [name for name in read if name not in names]:
        raise InputError(f"The table has no column {missing[0]!r}. It has: {names}.")
    if taken := [name for name in added if name in names]:
        raise InputError(f"The table has a column {taken[0]!r} already. Rename that.")
    if hasattr(table, "mapInArrow"):
        from pyspark.sql.pandas.types import from_arrow_schema
        from pyspark.sql.types import StructType

        schema = StructType([*table.schema, *from_arrow_schema(pyarrow.schema(added))])
        return table.mapInArrow(partial(_on_batches, read, list(added), compute), schema)
    on_frame = partial(_on_frame, read, list(added), compute)
    if hasattr(table, "map_partitions"):
        return table.map_partitions(on_frame, meta=on_frame(table._meta))
    return on_frame(table)


def _on_frame(read: list[str], added: list[str], compute: Compute, frame: Any) -> Any:
    from esa_lucene.base.list_columns import ListArray

    arrays = compute(*(list(map(cell_text, frame[name])) for name in read))
    columns = (ListArray(a) if a.type.num_fields else a.to_numpy() for a in arrays)
    return frame.assign(**dict(zip(added, columns, strict=True)))


def _on_batches(
    read: list[str], added: list[str], compute: Compute, batches: Iterator[Any]
) -> Iterator[Any]:
    for batch in batches:
        arrays = compute(*(list(map(cell_text, batch[name].to_pylist())) for name in read))
        yield pyarrow.record_batch([*batch.columns, *arrays], [*batch.schema.names, *added])
