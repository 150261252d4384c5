"""The choices that are built into an index, and those of the papers' scoring, which are not."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from esa_lucene.base.settings import Count, Power, Repeats, Settings, Weight


@dataclass(frozen=True)
class Indexing(Settings):
    """The defaults are `paper`. A new setting's default is what earlier releases did."""

    stemming: bool = False
    stop_words: Literal["lucene", "smart"] = "lucene"
    tokens: Literal["lucene", "wikiprep-esa"] = "lucene"
    """The latter keeps hyphens, drops words with a digit or under 3 letters, and stems thrice."""
    title_repeats: Repeats = 3
    title_filter: Literal["paper", "years", "calendar and lists", "series and lists", "none"] = (
        "paper"
    )
    """"calendar and lists" knows English titles, and "series and lists" serves any language."""
    k_counts: Literal["words", "terms"] = "words"
    """Strings between spaces, or analyzed terms."""
    default_k: Count | None = None
    """The one K to build from Wikipedia; None builds the paper's twenty."""
    anchors: bool = False
    minimum_links: Count = 0
    """The inlinks, and the outlinks, that an article needs where the source has links."""
    cosine_lengths: bool = False
    """Store what `norm="cosine"` needs, which is otherwise worked out at each opening."""
    sampled_segments: Repeats = 0
    """Keep the text of the corpus's first so many segments, of 24 million characters each."""


@dataclass(frozen=True)
class Scoring(Settings):
    """What every kind has: how an enrichment that is asked for finds and adds its context."""

    context_weight: Weight = 0.5
    context_sentences: Literal[1, 2] = 2
    context_stop_words: bool = False
    word_repeats: Repeats = 1
    wiki_articles: Count = 5
    wiki_k: Count | None = None
    """The index that `wiki` retrieves from; None is the index of all articles."""

    grid: ClassVar[dict[str, list[Any]]]
    """The values that `esa tune` tries, in order."""
    for_classifying: ClassVar[dict[str, Any]]
    """What collections and tags change, unless the user chose that setting."""
    for_labels: ClassVar[dict[str, Any]]
    for_texts_to_label: ClassVar[dict[str, Any]]
    """The same for the two sides that `classify` compares."""
    strongly_related_from: ClassVar[tuple[float, float]]
    """The scores from which people mostly rate two words at 35 of 50 or more (MEN), and two
    sentences at 3 of 5 or more (STS-B)."""
    same_from: ClassVar[float]
    """The same for a rating of 4.5 of 5."""
    least_related: ClassVar[float] = 0.01
    """Where nearly all unrelated texts score 0, a trace of a score is still no relation."""


@dataclass(frozen=True)
class QueryScoring(Scoring):
    """The defaults are `paper`."""

    concepts: Count = 1000
    """How many concepts a vector keeps, or under "sum" each word's; 0 keeps all."""
    text_vector: Literal["query", "sum"] = "query"
    """Cut the whole text's scores, or cut each word's and add them."""
    coord: bool = True
    norm: Literal["sqrt", "length", "none", "cosine"] = "sqrt"
    tf: Literal["sqrt", "log"] = "sqrt"
    query_tf: Literal["linear", "sqrt", "log", "log each time"] = "linear"
    """The last adds a word's log-weighted vector each time that the word stands."""
    idf: Literal["lucene", "plain"] = "lucene"
    idf_power: Power = 2.0
    minimum_df: Count = 1
    window_threshold: Weight = 0.0
    """Gabrilovich's pruning of each term's list; 0 turns it off."""
    inlink_boost: bool = False

    grid: ClassVar = {
        "concepts": [100, 300, 1000, 3000, 10_000, 0],
        "tf": ["sqrt", "log"],
        "coord": [True, False],
        "norm": ["length", "sqrt", "none"],
        "idf_power": [0, 0.5, 1, 1.5, 2, 3],
        "query_tf": ["linear", "sqrt", "log"],
        "text_vector": ["query", "sum"],
    }
    # coord favours long articles, which hold some of any long text's words.
    for_classifying: ClassVar = {"coord": False}
    for_labels: ClassVar = for_classifying
    for_texts_to_label: ClassVar = for_classifying
    strongly_related_from: ClassVar = (0.07, 0.38)
    same_from: ClassVar = 0.865
