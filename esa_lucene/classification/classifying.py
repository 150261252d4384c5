"""Gives texts labels that are known by their descriptions, by a few examples, or by both."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.memo import Memo
from esa_lucene.base.progress import log
from esa_lucene.base.spool import Spool
from esa_lucene.base.texts import batches, shortened, text_batches
from esa_lucene.base.threads import overlapped
from esa_lucene.classification.adapting import SAMPLE_TEXTS
from esa_lucene.classification.encoding import LabelSpace
from esa_lucene.classification.examples import Example, label_key, read_examples
from esa_lucene.classification.scoring import BATCH_TEXTS, LabelScorer, Verdicts
from esa_lucene.files.documents import Document
from esa_lucene.model import ESA
from esa_lucene.naming import Namer
from esa_lucene.scoring.batches import as_texts, check_top, one_for_each
from esa_lucene.sparse.selection import largest

MAX_EXAMPLE_LABELS = 1000
Item = TypeVar("Item", str, Document)
_LEAST_OF_THE_LEADER = 0.15
_COMMON_WORD_WEIGHT = 0.01
_POWER, _POWER_WITH_AN_ENCODER = 3, 10
"""At this root, odds grow about as cosines do."""
_BATCH_WORDS, _CACHED_SCORES = 5000, 2_000_000


@dataclass(frozen=True)
class Classification:
    text: str
    label: str | None
    """None when the text fits no label, or has less than the least confidence."""
    scores: dict[str, float]
    """From 0 to 1. They compare the labels of one text, and the best is its cosine."""
    reasons: list[str]
    """The text's own words that speak most for the label."""
    confidence: float
    """An estimate of the chance that the best label is right; 0 where none fits."""


def classify(
    esa: ESA,
    texts: Iterable[str],
    labels: Mapping[str, str] | Iterable[str] | None = None,
    enrichment: str | None = None,
    context: str | None = None,
    reasons: int = 3,
    adapt: bool = False,
    examples: Any = None,
    min_confidence: float = 0,
) -> Iterator[Classification]:
    """Yield a label for each text, with its score, its confidence and its reasons.

    `labels` are names, or map names to descriptions. A text gets the one that scores highest, the
    first in a tie, or None if none fits. `examples` correct the descriptions, or stand in for them.
    They are pairs of a text and a label, or a path, a data frame or dicts with `text` and
    `label`. With `adapt` the labels are first fitted to the texts, so a text's label depends on the
    others. A text gets no label if its confidence is under `min_confidence`.
    """
    given = [] if examples is None else read_examples(examples)
    if not isinstance(labels, Mapping):
        labels = {name: name for name in as_texts(() if labels is None else labels)}
    classifier = Classifier(esa, labels, given, enrichment, context)
    found = classifier.classify(as_texts(texts), reasons, adapt, min_confidence)
    return one_for_each(texts, (result for _, result in found))


def label_scores(
    esa: ESA,
    texts: Iterable[str],
    descriptions: Sequence[str],
    enrichment: str | None = None,
    context: str | None = None,
) -> np.ndarray:
    """Texts by labels: the scores of `classify`, with a row of zeros where no label fits."""
    scorer = LabelScorer(LabelSpace(esa, descriptions, enrichment, context), descriptions)
    rows = (found.scores * (found.winners >= 0)[:, None] for _, found in _judged(scorer, texts))
    return np.vstack([np.empty((0, len(descriptions))), *rows])


class Classifier:
    """The steps of `classify`, for a caller that keeps the texts itself or needs the `names`."""

    def __init__(
        self,
        esa: ESA,
        labels: Mapping[str, str],
        examples: Sequence[Example] = (),
        enrichment: str | None = None,
        context: str | None = None,
    ) -> None:
        if any(not name.strip() for name in labels):
            raise InputError('A label needs a name, as in "war=army battle".')
        self.names, numbers = _numbered_labels(list(labels), [label for _, label in examples])
        """Those of `labels`, and then those that only the examples have."""
        if len(self.names) < 2:
            raise InputError("Give at least two labels, by their names or in the examples.")
        descriptions = [labels.get(name, name.replace("_", " ")) for name in self.names]
        texts = [text for text, _ in examples]
        space = LabelSpace(esa, [*descriptions, *texts], enrichment, context)
        self.scorer = LabelScorer(space, descriptions)
        for at in np.flatnonzero(
            ~self.scorer.has_concepts & ~np.isin(range(len(self.names)), numbers)
        ):
            cause = f"its description {esa.why_empty(descriptions[at])}"
            if not any(map(str.isalnum, descriptions[at])):
                raise InputError(f"The label {self.names[at]!r} could never be chosen: {cause}.")
            if not esa.encoder:
                log.warning(
                    f"The label {self.names[at]!r} is chosen only by its own letters: {cause}. "
                    "Describe it in other words, or give examples of it."
                )
        if examples:
            self.scorer.learn(texts, numbers, has_only_names=not labels)

    def classify(
        self,
        items: Iterable[Item],
        reasons: int = 3,
        adapt: bool = False,
        min_confidence: float = 0,
    ) -> Iterator[tuple[Item, Classification]]:
        """Each of some texts or documents, in order, with its result. The rest is as `classify`."""
        check_top(reasons)
        if not 0 <= min_confidence <= 1:
            raise InputError(
                f"A confidence is from 0 to 1, so the least cannot be {min_confidence}."
            )
        if adapt:
            items = kept = items if isinstance(items, Sequence) else Spool(items)
            chosen = set(np.random.default_rng(0).permutation(len(kept))[:SAMPLE_TEXTS].tolist())
            self.scorer.adapt(_text(item) for at, item in enumerate(kept) if at in chosen)
        explainer, (items, ahead) = WordReasons(self.scorer), itertools.tee(items)
        for batch, (scores, winners, confidences, _) in _judged(self.scorer, map(_text, ahead)):
            winners = np.where(confidences < min_confidence, -1, winners).tolist()
            words = explainer.of(batch, winners, reasons)
            rows = zip(batch, scores.tolist(), winners, words, confidences.tolist(), strict=True)
            for text, row, winner, why, confidence in rows:
                label = self.names[winner] if winner >= 0 else None
                by_label = dict(zip(self.names, row, strict=True))
                yield (
                    next(items),
                    Classification(text, label, by_label, why * bool(label), confidence),
                )

    def columns(self) -> dict[str, Any]:
        """Those of `labelled_row`, each with a value of its type."""
        columns = {"id": "", "text": "", "label": "", "score": 0.0, "reasons": [""]}
        return columns | {"scores": dict.fromkeys(self.names, 0.0), "confidence": 0.0, "row": {}}


class WordReasons:
    """A text's own words that speak most for its label. Each is scored as a text of its own."""

    def __init__(self, scorer: LabelScorer) -> None:
        self._space, self._scorer, self._labels = scorer.space, scorer, len(scorer.has_concepts)
        self._analyzer = scorer.space.esa.files.analyzer
        self._known = Memo(self._supports, _CACHED_SCORES // (self._labels + 20))

    def of(self, texts: Sequence[str], labels: Sequence[int], most: int) -> Iterator[list[str]]:
        """For each text, at most `most` words, as it writes them, for the label of that number."""
        if not most:
            yield from ([] for _ in texts)
            return
        words, counts = self._analyzer.word_counts(texts)
        known = self._known(words)
        namer = Namer(texts, self._analyzer.language, self._space.esa.files)
        support = np.reshape([row for _, row in known], (-1, self._labels))
        for number, label in enumerate(labels):
            columns, times = counts.row(number)
            weights = support[columns, label] * np.sqrt(times)
            strong = largest(weights, above=_LEAST_OF_THE_LEADER * weights.max(initial=0))
            by_stem: dict[str, str] = {}
            for at in columns[strong].tolist():
                by_stem.setdefault(known[at][0], words[at])
            written = namer.as_written(number)
            yield list(dict.fromkeys(written.get(word, word) for word in by_stem.values()))[:most]

    def _supports(self, words: list[str]) -> Iterator[tuple[str, np.ndarray]]:
        """Each word's stem, and how much more the word adds to each label than to the rest."""
        power = _POWER_WITH_AN_ENCODER if self._space.esa.encoder else _POWER
        for some in batches(words, _BATCH_WORDS, len):
            odds = self._scorer.log_odds(self._space.words(some), with_neighbours=False)
            scores = np.exp((odds - self._scorer.log_odds(self._space.words([""]), False)) / power)
            scores = (scores - scores.mean(axis=1, keepdims=True)) * self._weights(some)[:, None]
            yield from zip(self._analyzer.stems(some), scores, strict=True)

    def _weights(self, words: list[str]) -> np.ndarray:
        """The inverse document frequency, and next to nothing for a stop word or a number."""
        esa = self._space.esa
        articles = esa.space.count("article")
        idf = np.log1p(articles / np.maximum(esa.document_frequencies(words), articles / 1000))
        common = esa.common_words
        is_dull = esa.space.lexicon.are_stop_words(words)
        is_dull = is_dull | [word in common or not any(map(str.isalpha, word)) for word in words]
        return idf * np.where(is_dull, _COMMON_WORD_WEIGHT, 1)


def labelled_row(document: Document, found: Classification) -> dict[str, Any]:
    """A result as a row of a table, with the row that its text was read from."""
    return vars(found) | {
        "id": document.id,
        "score": max(found.scores.values()),
        "row": document.fields,
    }


def _text(item: str | Document) -> str:
    return item.text if isinstance(item, Document) else item


def _judged(scorer: LabelScorer, texts: Iterable[str]) -> Iterator[tuple[list[str], Verdicts]]:
    batches = text_batches(texts, BATCH_TEXTS)
    return overlapped(lambda batch: (batch, scorer.verdicts(scorer.space.texts(batch))), batches)


def _numbered_labels(given: list[str], of_examples: list[str]) -> tuple[list[str], np.ndarray]:
    """All the names, and the number of each example's, whatever its case or spacing."""
    names, exact = list(given), {name: at for at, name in enumerate(given)}
    alike = {label_key(name): at for name, at in exact.items()}
    for label in of_examples:
        if label not in exact:
            exact[label] = alike.setdefault(label_key(label), len(names))
            names += [label] * (exact[label] == len(names))
    numbers, added = np.array([exact[label] for label in of_examples], int), names[len(given) :]
    listed = shortened(", ".join(added[:5]), 200)
    if len(added) > MAX_EXAMPLE_LABELS:
        raise InputError(
            f"The examples have over {MAX_EXAMPLE_LABELS:,} labels ({listed}). If that is the "
            "wrong column, name the right one, as in --columns label=2."
        )
    if len(added) > 1 and len(given) > 1 and numbers.min() >= len(given):
        raise InputError(
            f"The examples' labels ({listed}) are none of yours. Name yours alike, as in "
            f'--label "{shortened(added[0], 40)}=its description".'
        )
    if added and given:
        log.info("The examples add labels: %s.", listed)
    return names, numbers
