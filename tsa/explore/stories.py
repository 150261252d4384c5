"""The words that burst in a period, gathered into stories by their documents."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from esa_lucene.naming import Name
from tsa.explore.naming import RowNamer
from tsa.series.stored import StoredModel

# A word tells a story if the share of its documents that the story has, plus the cosine of their
# words beyond the usual, passes this.
_ONE_STORY = 0.5
# A story weighs more than its heaviest word, and less than all of them, which repeat each other.
_NORM = 2
# A proper name titles a story in place of a common word that weighs up to so many times as much.
_WORTH_OF_A_NAME, _TITLES_TRIED, _WORTH_OF_A_NOUN, _STORIES = 4, 6, 0.5, 80


class BurstingWord(NamedTuple):
    row: int
    weight: float
    documents: np.ndarray
    """Those of its burst."""


@dataclass
class _Story:
    name: Name
    profile: np.ndarray
    words: list[BurstingWord] = field(default_factory=list)
    """The heaviest first."""
    told: set[int] = field(default_factory=set)
    """The documents of them all."""


def find_stories(
    words: list[BurstingWord], stored: StoredModel, namer: RowNamer, most: int
) -> list[tuple[float, str]]:
    """The weight and the title of each story, the heaviest first, from words in order of weight. It
    looks for at least `most`."""
    stories: list[_Story] = []
    for word in words:
        numbers, (rows, weights) = word.documents.tolist(), _profile(stored, word.documents)
        likeness = [
            len(s.told.intersection(numbers)) / len(numbers) + s.profile[rows] @ weights
            for s in stories
        ]
        if max(likeness, default=0) > _ONE_STORY:
            story = stories[np.argmax(likeness)]
        elif len(stories) < max(2 * most, _STORIES) and (
            name := namer.new_name(word.row, word.documents)
        ):
            stories.append(story := _Story(name, np.zeros(len(stored.documents), np.float32)))
        else:
            continue
        story.words.append(word)
        story.told.update(numbers)
        story.profile[rows] += weights * word.weight / sum(each.weight for each in story.words)
        story.profile /= np.linalg.norm(story.profile) or 1
    return sorted((_weighed(story, namer) for story in stories), reverse=True)


def _weighed(story: _Story, namer: RowNamer) -> tuple[float, str]:
    """A lone common noun is seldom an event, and gives way to a proper name of its story."""
    name, weight = story.name, float(np.linalg.norm([word.weight for word in story.words], _NORM))
    for word in story.words[1:_TITLES_TRIED]:
        if not name.is_proper and _WORTH_OF_A_NAME * word.weight >= story.words[0].weight:
            other = namer.new_name(word.row, word.documents)
            name = other if other and other.is_proper else name
    return weight * (1 if name.is_proper or " " in name.phrase else _WORTH_OF_A_NOUN), name.phrase


def _profile(stored: StoredModel, documents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The words that some documents have more often than is usual, as a unit vector."""
    counts = stored.texts.frequencies(documents)
    rows = np.flatnonzero(counts > 1)
    shares, usual = counts[rows] / len(documents), stored.documents[rows] / len(stored.texts.dates)
    weights = np.sqrt(shares * np.log(np.maximum(shares / usual, 1)))
    return rows, weights / (np.linalg.norm(weights) or 1)
