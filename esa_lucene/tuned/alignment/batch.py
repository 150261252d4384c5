"""A batch of texts as flat arrays of words, with all that depends on one text alone."""

from collections.abc import Sequence
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from esa_lucene.base.texts import without_markup
from esa_lucene.recipes.alignment_settings import AlignmentSettings
from esa_lucene.sparse.rows import offsets
from esa_lucene.tuned.alignment.comparison import VECTOR_SCALE, Tokens, Words
from esa_lucene.tuned.alignment.language import BREAK, Language
from esa_lucene.tuned.alignment.relations import (
    CATEGORIES,
    PROFILE,
    RELATION_OF_LINKS,
    RELATIONS,
    Links,
    Relations,
)
from esa_lucene.tuned.lexicon import Lexicon
from esa_lucene.tuned.words import WordSource

_SHORTEST_DENIED = 4


class TextArrays(NamedTuple):
    """A token is the first occurrence of a word in a text, so repeating a text changes nothing."""

    words: Words
    tokens: Tokens
    features: np.ndarray  # Tokens by `weight_features`
    is_function: np.ndarray
    senses: np.ndarray  # The synset that each of the words' links comes from
    texts: Sequence[str]  # Without markup, and with a `GAP` between words that have no space


def weight_features(language: Language) -> tuple[str, ...]:
    """The names of what a token's weights depend on."""
    of_words = "idf", "idf squared", "unknown", "number", "letters", "function word", "burstiness"
    of_tokens = "capital", "position", "text length"
    return *of_words, *language.classes, *PROFILE, *of_tokens


def prepare(
    texts: Sequence[str],
    source: WordSource,
    settings: AlignmentSettings,
    wordnet: Relations | None,
) -> TextArrays:
    """Splits texts into tokens, and looks up each distinct word once."""
    lexicon, language = source.lexicon, source.lexicon.language
    texts = lexicon.spaced(list(map(without_markup, texts)))
    spellings, starts, (word_of, places, scopes, capitals) = _tokenize(texts, lexicon)
    sizes, count = np.diff(starts), len(spellings)
    text_of = np.repeat(np.arange(len(texts)), sizes)
    classes = np.array([language.classes.get(name, 0) for name in lexicon.classes(spellings)], int)
    is_content = classes == 0
    content = list(compress(spellings, is_content.tolist()))
    (idf, burstiness), lemmas = np.zeros((2, count)), np.zeros(count, np.int32)
    content_stems, idf[is_content] = source.stems_and_idf(content)
    burstiness[is_content] = source.burstiness(content)
    if (families := lexicon.families(content)) is not None:
        lemmas[is_content] = np.add(_numbered(content_stems), 1)
    stems, denied = -np.arange(1, count + 1), np.full(count, -count - 1)
    numbered = _numbered([*(families or content_stems), *_denied(content, lexicon)])
    stems[is_content], denied[is_content] = np.reshape(numbered, (2, -1))
    is_unknown, is_function = np.isnan(idf), ~is_content[word_of]
    idf = np.where(is_unknown, 0, np.minimum(idf, settings.most_idf) / settings.idf_unit)
    values = np.array([0.0 if word.isalpha() else _value(word) for word in spellings])
    widths = np.array([len(word) + 2 for word in spellings], int)
    padded = np.frombuffer(f" {'  '.join(spellings)} ".encode("utf-32-le"), np.int32).astype(int)

    profiles = np.zeros((count, len(PROFILE)), np.float32)
    links = Links(np.zeros(count + 1, int), *(np.empty(0, t) for t in ("i4", "i4", "i1", "f4")))
    if wordnet:
        entries = wordnet.entries(spellings)
        entries[~is_content] = 0  # WordNet has "he" as helium.
        lemmas, profiles = wordnet.lemmas(entries), wordnet.profiles(entries)
        links = wordnet.links(entries, settings.senses, settings.sense_power)

    positions = (np.arange(len(word_of)) - starts[text_of] + 0.5) / sizes[text_of]
    lengths = np.bincount(text_of[~is_function], minlength=len(texts))
    # In a headline, capitals mean little.
    capitals = capitals * (1 - np.bincount(text_of, capitals)[text_of] / sizes[text_of])
    letters = np.log(np.minimum(widths, settings.most_letters + 2) / (settings.usual_letters + 2))
    of_words = [idf, idf**2, is_unknown, values > 0, letters, ~is_content, burstiness]
    by_class = classes == np.array([*language.classes.values()]).reshape(-1, 1)
    by_word = np.concatenate([of_words, by_class, profiles.T], dtype=np.float32).T
    lengths = np.log((lengths.clip(*settings.length_range) + 1) / (settings.usual_length + 1))
    of_tokens = [capitals * (not language.capitalises_nouns), positions, lengths[text_of]]
    features = np.empty((len(word_of), by_word.shape[1] + len(of_tokens)), np.float32)
    features[:, : -len(of_tokens)], features.T[-len(of_tokens) :] = by_word[word_of], of_tokens

    words = Words(
        classes,
        stems,
        lemmas,
        denied,
        idf + is_unknown,
        values,
        profiles[:, : len(CATEGORIES)].copy(),
        np.array(lexicon.opposite_bits(spellings), int).reshape(-1, 2),
        np.append(0, np.cumsum(widths)),
        padded[:-2] << 42 | padded[1:-1] << 21 | padded[2:],
        links.starts,
        links.targets,
        links.kinds,
        links.weights,
        RELATION_OF_LINKS,
        len(RELATIONS),
        *_vectors(source, settings.synsets, content, is_content),
    )
    tokens = Tokens(starts, word_of, places, scopes, positions)
    return TextArrays(words, tokens, features, is_function, links.senses, texts)


def _tokenize(texts: Sequence[str], lexicon: Lexicon) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct words, where each text starts, and for the tokens: their words, their places,
    the places of the negations that cover them (or -1), and whether they have a capital."""
    language = lexicon.language
    found = list(map(language.pattern.findall, texts))
    words, readings = _readings(list(dict.fromkeys(chain.from_iterable(found))), lexicon)
    starts = [0]
    rows: list[int] = []
    for tokens in found:
        seen, scope, last_content = {-1}, -1, -1
        for place, written in enumerate(tokens):
            for number, word_class, capital in readings[written]:
                if not word_class:
                    last_content = len(rows)
                elif word_class == "negation" and language.negation_follows and last_content >= 0:
                    # It goes before the word that it denies, and covers what stands between them.
                    rows[last_content + 2 :: 4] = [place] * ((len(rows) - last_content) // 4)
                    if number not in seen:
                        rows[last_content:last_content] = number, place, place, False
                    last_content = -1
                    seen.add(number)
                elif word_class == "negation":
                    if scope >= 0 and language.negations_agree:
                        continue
                    scope = place
                elif word_class in ("conjunction", "question"):
                    scope = last_content = -1
                if number not in seen:
                    rows += number, place, scope, capital and len(seen) > 1
                    seen.add(number)
        starts.append(len(rows) // 4)
    return words, np.array(starts), np.array(rows, np.int64).reshape(-1, 4).T.copy()


def _readings(
    tokens: list[str], lexicon: Lexicon
) -> tuple[list[str], dict[str, list[tuple[int, str, bool]]]]:
    """The distinct words of some tokens, and for each token its words: their numbers, their
    classes, and whether it has a capital."""
    read = list(map(lexicon.language.read, tokens))
    if others := lexicon.readings(list({word for words in read for word in words})):
        read = [[part for word in words for part in others.get(word, [word])] for words in read]
    words = [word for word in dict.fromkeys(chain.from_iterable(read)) if word != BREAK]
    known = dict(zip(words, enumerate(lexicon.classes(words)), strict=True))
    known[BREAK] = -1, "conjunction"
    return words, {
        token: [(*known[word], token[0].isupper()) for word in own]
        for token, own in zip(tokens, read, strict=True)
    }


def _denied(words: list[str], lexicon: Lexicon) -> list[str]:
    """The family of each word without its negating prefix, or "" if it has none."""
    prefixes = lexicon.language.negating_prefixes
    rests = {
        word: word.removeprefix(next(filter(word.startswith, prefixes)))
        for word in words
        if word.startswith(prefixes)
    }
    rests = {word: rest for word, rest in rests.items() if len(rest) >= _SHORTEST_DENIED}
    families = dict(zip(rests, lexicon.families(list(rests.values())) or (), strict=True))
    return [families.get(word, "") for word in words]


def _numbered(stems: list[str]) -> list[int]:
    numbers: dict[str, int] = {}
    return [numbers.setdefault(stem, len(numbers)) for stem in stems]


def _value(word: str) -> float:
    """One more than a number's value; infinite for a code with digits; else 0."""
    if word.replace(".", "", 1).isdecimal():
        return float(word) + 1
    return np.inf if any(map(str.isdigit, word)) else 0.0


def _vectors(
    source: WordSource, size: int, content: list[str], is_content: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """The starts, columns, values and width of the words' vectors. A function word has none."""
    vectors, sizes = source.vectors(content, size), np.zeros(len(is_content), np.int64)
    sizes[is_content] = vectors.sizes
    values = (vectors.weights * VECTOR_SCALE).astype(np.int16)
    return offsets(sizes).view(np.uint64), vectors.columns.view(np.uint32), values, source.width
