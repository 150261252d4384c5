"""What each value of tuned.json means. The values themselves stand only in that file."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from msgspec import Meta

from esa_lucene.base.errors import InputError
from esa_lucene.base.settings import Count, Power, Repeats, Settings, Share, Weight
from esa_lucene.recipes.settings import Scoring

Positive = Annotated[int, Meta(ge=1, le=100_000_000)]
Length = Annotated[float, Meta(ge=0, le=1000)]
Fade = tuple[Length, Length]
"""Two lengths of a text: where something starts to fade out, and where it is gone."""
_AT_NO_LENGTH = 999, 1000
"""A fade that no label is long enough to reach."""
SoftCut = Annotated[float, Meta(ge=0, lt=1)]
"""This part of the last weight kept is taken off all, so that a vector does not break off."""


@dataclass(frozen=True)
class Network:
    """One hidden layer of rectified units. A feature that `inputs` does not name is unused."""

    inputs: dict[str, list[float]]
    """Each feature's weight in each hidden unit. The feature "bias" is always 1."""
    outputs: list[list[float]]
    """For each output: the weight of each hidden unit, and then a bias."""

    def __post_init__(self) -> None:
        sizes = {*map(len, self.inputs.values()), *(len(row) - 1 for row in self.outputs)}
        if "bias" not in self.inputs or len(sizes) != 1:
            raise InputError(
                "A network needs a bias, and a weight for each hidden unit in each row."
            )


@dataclass(frozen=True)
class AlignmentSettings(Settings):
    """The first three are fitted to ratings."""

    match: Network
    """From the features of two words to the logit of their match."""
    weight: Network
    """From a word's features to its weights when matched and when left over, as logits."""
    penalties: dict[str, Weight]
    """Each kind of conflict multiplies a score by exp(-penalty)."""
    idf_unit: Annotated[float, Meta(ge=1, le=100)]
    most_idf: Weight
    """The networks see a word's idf in this unit, and no higher than this."""
    usual_letters: Count
    most_letters: Count
    """They see the logarithm of its length over the usual one, up to the longest."""
    usual_length: Count
    length_range: tuple[Count, Count]
    """The same for a text's content words. Few rated texts lie outside this range."""
    synsets: Count
    """How many of its heaviest synsets a word's vector keeps."""
    senses: Count
    """How many of a word's most frequent senses count."""
    sense_power: Power
    """A relation's strength is the product of the two senses' shares of use, to this power."""
    least_synonym: Share
    least_antonym: Share
    """From these strengths, words count as partners or as opposites in finding conflicts."""
    least_likeness: Share
    """From this root of their cosine, words are like surroundings for a conflict."""
    encoder_verdicts: tuple[Share, Share, Share]
    """From these cosines an encoder takes words for linked, for similar and for synonyms."""
    least_match: Annotated[float, Meta(ge=0, lt=1)]
    """Taken off each match, so that chance likenesses add nothing."""
    least_weight: Annotated[float, Meta(gt=0, lt=1)]
    """A content word's weights lie between this and 1."""
    function_scale: Annotated[float, Meta(gt=0, le=1)]
    """A function word's weights are this much of a content word's."""
    function_prior: Annotated[float, Meta(gt=0, le=100)]
    """Lets function words count where two texts have no other words."""
    least_penalty: Weight
    """A fit keeps this much for a negation, other numbers or opposites, which ratings neglect."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if (len(self.match.outputs), len(self.weight.outputs)) != (1, 2):
            raise InputError("The network `match` needs one output, and `weight` two.")


@dataclass(frozen=True)
class TableSettings(Settings):
    revision: Count
    """Raised when the code that makes the table changes what it stores."""


@dataclass(frozen=True)
class SynsetTable(TableSettings):
    """A synset's text has its examples, and its neighbours' lemmas and glosses, once."""

    lemma_repeats: Repeats
    gloss_repeats: Repeats


@dataclass(frozen=True)
class UsageTable(TableSettings):
    """What the corpus's sample tells of its words. A family is the words that share a full stem,
    a count is of occurrences in the sample, and a rate is a count over the sample's size."""

    seed: Count
    most_tokens: Positive
    most_words: Positive
    least_pair_odds: Annotated[float, Meta(ge=1, le=1000)]
    """In Chinese and Korean, two syllables are a word from so many times their count by chance."""
    function_word_rate: Share
    function_word_letters: Positive
    """Where a language has no stop list, its function words are that frequent and that short."""
    common_word_rate: Share
    least_common_count: Positive
    common_word_burstiness: Share
    """A common word's family is that frequent, and less bursty than this."""
    accent_odds: Annotated[float, Meta(ge=1, le=1_000_000)]
    """A word is read with accents if it stands so many times as often with them."""
    least_whole_count: Count
    least_part_letters: Positive
    """A compound whose family is rarer is split, into parts of at least so many letters."""
    least_tokens: Count
    """With fewer content words, the sample gives no vectors."""
    least_family_count: Positive
    least_own_count: Positive
    """From these counts a family has a vector, and a word has one of its own."""
    half_own_count: Positive
    """At this count, half of a word's vector is its family's."""
    window: Annotated[int, Meta(ge=1, le=20)]
    thinning_rate: Share
    contexts: Positive
    """The number of families that count as a word's neighbours."""
    context_power: Power
    fitted_families: Positive
    """The SVD is of so many of the commonest."""
    rank: Annotated[int, Meta(ge=1, le=1000)]
    singular_value_power: Power
    most_groups: Count
    words_a_group: Positive
    rounds: Positive


@dataclass(frozen=True)
class TopicTable(TableSettings):
    """The words that have a dimension, and the clusters of articles that are the topics."""

    seed: Count
    most_words: Positive
    articles_a_word_occurrence: Positive
    """For each so many articles in the corpus, a word must stand in one more."""
    most_articles: Positive
    """The size of the sample that is clustered."""
    articles_a_shared_word: Positive
    """The same rule for the words by which the sample is clustered, which start at two."""
    most_topics: Count
    articles_a_topic: Positive
    terms_an_article: Positive
    rank: Positive
    """Of the SVD in whose space k-means runs."""
    rounds: Positive
    centroid_power: Power
    topics_a_word: Positive
    usual_idf_power: Power
    """For the words of the average text, whose topics are the floor."""


@dataclass(frozen=True)
class ContextTable(TableSettings):
    """A word's context. A sense's lemmas and gloss, and its neighbours' lemmas, weigh 1."""

    terms: Positive
    power: Power
    sense_count_power: Power
    """For how often WordNet's tagged corpus has the sense."""
    sense_rank_power: Power
    inflection_weight: Weight
    """For the senses of "run" as senses of "running"."""
    example_weight: Weight
    neighbour_decay: Power
    """Each of a sense's n neighbours weighs n to the minus this power."""
    neighbour_gloss_weight: Weight
    definition_weight: Weight
    """For the abstract of the article that has the word as its title."""


@dataclass(frozen=True)
class TermTable(TableSettings):
    """Each term's heaviest concepts. A weight is divided by a power of the concept's length."""

    word_articles: Positive
    word_length_power: Power
    word_synsets: Positive
    synset_length_power: Power
    """These four serve a short text, word by word: the root of tf, at unit length."""
    text_articles: Positive
    text_length_power: Power
    """These two serve a longer text as one query: 1 + ln tf."""


@dataclass(frozen=True)
class PlaceTable(TableSettings):
    topics: Positive
    """How many of its nearest topics say where a concept lies. They change no score."""


@dataclass(frozen=True)
class Tables(Settings):
    """What is worked out from an index's Lucene files and stored beside them, in this order. When a
    value changes, that table and the later ones are made again as the index is opened.

    An index has either WordNet's `synsets` and `relations`, or the corpus's `usage`."""

    synsets: SynsetTable | None
    usage: UsageTable | None
    topics: TopicTable
    contexts: ContextTable
    terms: TermTable
    relations: TableSettings | None
    """WordNet's relations between senses, for the alignment."""
    places: PlaceTable

    def __post_init__(self) -> None:
        super().__post_init__()
        if not bool(self.synsets) == bool(self.relations) != bool(self.usage):
            raise InputError("The tables need either synsets and relations, or usage.")


@dataclass(frozen=True, kw_only=True)
class TunedScoring(Scoring):
    """A share is of a vector's squared length. A text's length is its number of distinct words."""

    concepts: Count
    """How many articles a vector keeps, and how many synsets."""
    tf_power: Power
    """For a word's count in the text. Under a power, repeating the whole text changes nothing."""
    common_word_weight: Weight
    """For the words of the SMART stop list, word by word and among the words' own dimensions."""
    common_word_length: Share
    """The part of a word that such a word adds to a text's length."""
    phrase_words: Annotated[float, Meta(ge=1, le=1000)]
    """Up to this length a text has a word's shares, so that short labels compete fairly."""
    document_words: Annotated[float, Meta(ge=1, le=1000)]
    """From this length it has a document's."""
    expansion: Weight
    """The weight of a word's context beside the word's 1."""
    context_fade: Fade
    """The words of a sentence are each other's context, and need no other."""
    word_by_word_fade: Fade
    """The whole text as one query takes over from its single words."""
    word_by_word_idf_power: Power
    word_by_word_soft_cut: SoftCut
    synset_share: Share
    """Of what topics and words leave in a word. A sentence has no synsets. Without WordNet, the
    groups of words that are used alike have this share."""
    groups_a_word: Positive
    """How many of those groups a word keeps."""
    whole_text_idf_power: Power
    whole_text_soft_cut: SoftCut
    short_topic_share: Annotated[float, Meta(ge=0, le=0.5)]
    """In a word."""
    topic_share: Annotated[float, Meta(ge=0, le=0.6)]
    """In a document."""
    topic_idf_power: Power
    topic_floor: Annotated[float, Meta(ge=0, le=3)]
    """A topic counts by how far it exceeds this many times its weight in the average text."""
    short_topic_power: Power
    """A label stands for a whole field, so the weights of a word's topics are evened out."""
    short_word_share: Annotated[float, Meta(ge=0, le=0.4)]
    """In a word."""
    word_share: Annotated[float, Meta(ge=0, le=0.4)]
    """In a document."""
    sentence_word_share: Share
    """The part of a sentence that its own words take first. All layers share the rest as above."""
    sentence_lengths: tuple[Length, Length, Length, Length]
    """That part grows between the first two lengths, and fades between the last two. Here stop
    words count in full, as they tell a short sentence from a label."""
    word_idf_power: Power
    alignment_share: Share
    """The alignment's part in the score of two sentences. The cosine has the rest."""
    alignment_rise: Fade
    """The lengths of the shorter text between which that part grows: a word needs its concepts."""
    alignment_fade: Fade
    """The lengths of the longer text between which it fades, as a document needs its topics."""
    alignment: AlignmentSettings
    encoder_word_share: Share
    encoder_share: Share
    encoder_document_share: Share
    """An encoder's part in the score of two words, two sentences and two documents. It moves with
    the longer text, between the lengths at which the alignment rises and fades."""
    encoder_foreign_share: Share
    """That of a multilingual one where a sentence is not in the index's language."""
    encoder_power: Power
    """Brings its cosine to the scale of the rest, so that one threshold serves with and without."""

    encoder_grid: ClassVar = {
        "encoder_share": [0, 0.25, 0.5, 0.75, 1],
        "encoder_document_share": [0, 0.2, 0.4, 0.6, 0.8],
    }
    # Articles always keep a fifth of a document, as they are what explains it.
    grid: ClassVar = {
        "alignment_share": [0, 0.5, 0.75, 1],
        "topic_share": [0, 0.15, 0.25, 0.35, 0.45],
        "word_share": [0, 0.15, 0.25, 0.35],
        "short_topic_share": [0, 0.02, 0.04, 0.08],
        "synset_share": [0, 0.3, 0.45, 0.6, 0.75],
        "topic_floor": [0.75, 1, 1.25, 1.5],
        "expansion": [0, 0.5, 1, 1.5],
        "document_words": [6, 10, 16, 24],
    }
    for_classifying: ClassVar = {"document_words": 1}
    # A description of any length is read as a phrase, so that labels compete on equal terms.
    for_labels: ClassVar = {
        "phrase_words": _AT_NO_LENGTH[0],
        "document_words": _AT_NO_LENGTH[1],
        "context_fade": _AT_NO_LENGTH,
        "word_by_word_fade": _AT_NO_LENGTH,
        "sentence_word_share": 0,
    }
    # A short text keeps its synsets and contexts for longer, as those are what a label has.
    for_texts_to_label: ClassVar = {"context_fade": (5, 10), "word_by_word_fade": (5, 10)}
    strongly_related_from: ClassVar = (0.105, 0.525)
    same_from: ClassVar = 0.91
