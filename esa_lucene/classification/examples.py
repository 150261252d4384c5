"""Texts whose labels are known: examples to learn from, and the count of right and wrong ones."""

import itertools
import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from esa_lucene.base.errors import InputError
from esa_lucene.base.texts import check_text
from esa_lucene.files.records import TEXTS, ReadOptions
from esa_lucene.files.tally import Tally
from esa_lucene.sources.reading import read_documents

MAX_EXAMPLES = 10_000
Example = tuple[str, str]
"""A text and its label."""


def read_examples(source: Any, options: ReadOptions | None = None) -> list[Example]:
    """The distinct examples of a path, a data frame, dicts with `text` and `label`, pairs of a
    text and a label, or a mapping from each label to its texts.

    Rows that lack a text or a label are passed over, so a partly labelled file will do.
    """
    pairs = ((check_text(text), _label_name(label)) for text, label in _pairs(source, options))
    examples: dict[Example, None] = {}
    is_empty = True
    for text, label in pairs:
        is_empty = False
        if label and text.strip():
            examples[text, label] = None
        if len(examples) > MAX_EXAMPLES:
            raise InputError(f"There are over {MAX_EXAMPLES:,} examples. Give a sample of them.")
    if not examples and not is_empty:
        raise InputError(
            "No example has both a text and a label. Give a table with the columns text and "
            "label, or name them, as in --columns text=2,label=1."
        )
    return list(examples)


def _pairs(source: Any, options: ReadOptions | None) -> Iterable[tuple[Any, Any]]:
    if isinstance(source, Mapping):
        lists = {
            label: [group] if isinstance(group, str) else group for label, group in source.items()
        }
        return ((text, label) for label, texts in lists.items() for text in texts)
    if isinstance(source, str | os.PathLike) or hasattr(source, "columns"):
        documents = read_documents(source, TEXTS, options or ReadOptions(), Tally())
        return ((document.whole, document.label) for document in documents)
    return map(_pair, source)


def _pair(item: Any) -> tuple[Any, Any]:
    try:
        if isinstance(item, Mapping):
            return item["text"], item["label"]
        text, label = itertools.islice([] if isinstance(item, str) else item, 3)
    except (KeyError, TypeError, ValueError):
        raise InputError(f"Each example must be a text and its label, not {item!r:.60}.") from None
    return text, label


def _label_name(label: Any) -> str:
    is_missing = label is None or label != label  # NaN is pandas' empty cell.
    return "" if is_missing else str(label).strip()


def confusions(
    counts: Counter[tuple[str, str | None]], names: list[str]
) -> tuple[dict[str, Counter[str | None]], Counter[str]]:
    """From counts of texts by their known label and the chosen one: the labels that the texts of
    each name got, and the known labels that are none of the names, whatever their case or spacing.
    """
    spellings, foreign = {label_key(name): name for name in names}, Counter[str]()
    got = defaultdict[str, Counter[str | None]](lambda: Counter(dict.fromkeys([*names, None], 0)))
    for (known, chosen), count in counts.items():
        if name := known if known in names else spellings.get(label_key(known)):
            got[name][chosen] += count
        elif known:
            foreign[known] += count
    return {name: +labels for name, labels in got.items()}, foreign


def label_key(label: str) -> str:
    """The same for two spellings of a label, which differ in case, spacing or a full stop."""
    plain = unicodedata.normalize("NFKC", label).casefold().rstrip(". ")
    return " ".join(plain.replace("_", " ").split())
