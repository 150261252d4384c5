"""Classification with no training: each label is known only by its description."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.rows import unit_rows
from esa_lucene.base.texts import text_batches
from esa_lucene.scoring.batches import as_texts
from esa_lucene.scoring.model import ESA

_BATCH_TEXTS = 1000


@dataclass(frozen=True)
class Classification:
    text: str
    label: str | None
    """None when the text shares no concept with any label."""
    scores: dict[str, float]
    reasons: list[str]
    """The concepts that add most to the winning score."""


def classify(
    esa: ESA,
    texts: Iterable[str],
    labels: Mapping[str, str],
    enrichment: str | None = None,
    context: str | None = None,
    reasons: int = 3,
) -> Iterator[Classification]:
    """Give each text the label whose description is most related to it; the first, in a tie."""
    if any(not name.strip() for name in labels):
        raise InputError('A label needs a name, as in "war=army battle".')
    if len(labels) < 2:
        raise InputError("Give at least two labels.")
    names, esa = list(labels), esa.for_classifying()
    targets = unit_rows(esa.transform(labels.values(), enrichment, context).astype(float))
    for name, size in zip(names, targets.getnnz(axis=1), strict=True):
        if not size:
            raise InputError(
                f"The label {name!r} could never be chosen: its description "
                f"{esa.why_empty(labels[name])}. Describe it in other words."
            )
    for batch in text_batches(as_texts(texts), _BATCH_TEXTS):
        vectors = unit_rows(esa.transform(batch, enrichment, context).astype(float))
        scores = np.minimum((vectors @ targets.T).toarray(), 1)
        winners = scores.argmax(axis=1)
        shares = vectors.multiply(targets[winners]).tocsr()
        for text, row, winner, parts in zip(batch, scores, winners, shares, strict=True):
            best = esa.tags(parts.indices, parts.data, reasons)
            label = names[winner] if parts.nnz else None
            by_label = dict(zip(names, row.tolist(), strict=True))
            yield Classification(text, label, by_label, [concept.title for concept in best])
