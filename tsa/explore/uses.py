"""What the words around a word tell of it: its spelling, its full name, and if it is a noun."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from statistics import fmean
from typing import NamedTuple, Self

from esa_lucene import PhraseIndex, stop_list

_USUAL, _OFTEN, _FEWEST_USES, _MOST_ADDED = 0.7, 0.4, 3, 4
_BEFORE, _AFTER = re.compile(r"(\w+)[ \-–]$"), re.compile(r"[ \-–](\w+)")
_PARTICLES = ("al", "el", "bin", "von", "van")
_JOINT = r"(?: (?:of|of the|de|bin|von|van) | [ae]l-|[ \-–])"
_NAME_BEFORE, _NAME_AFTER = re.compile(rf"\b(\w+){_JOINT}$"), re.compile(rf"{_JOINT}(\w+)")
_BEFORE_A_NOUN = frozenset(
    "a an the its his her their our this these those s no any of in on at for with by from "  # noqa: SIM905
    "after during against amid over into between".split()
)
_PAST = frozenset(
    "began broke fell held hit left led lost made met rose shot struck won".split()  # noqa: SIM905
)
_INITIALS = re.compile(r"\b\w\.\w$")
_INFLECTED = re.compile(r"\w{2}(?:\w[^e]ed|\w[^r]ing|[^bpil]ly|\wally)$")
_THIRD_PERSON = re.compile("[^isu]s$")
_LIKE_AN_ADJECTIVE = re.compile(
    r"(?:an|ese|sh|ch|i|al|(?<!dem)ic|ily|vil|ive|ous|ry|est|ed|nt|ern|ar|ful|ble)$"
)


class Use(NamedTuple):
    """A place in a passage."""

    text: str
    start: int
    end: int

    @classmethod
    def first(cls, words: list[str], text: str, marks: Sequence[tuple[int, int]]) -> Self | None:
        """Where the words stand in their order, given the places of each."""
        for at, (start, _) in enumerate(marks):
            for _, end in marks[at : at + len(words)]:
                if len(words) == 1 or PhraseIndex.words(text[start:end]) == words:
                    return cls(text, start, end)
        return None

    @property
    def written(self) -> str:
        return self.text[self.start : self.end]

    @property
    def opens_a_sentence(self) -> bool:
        return not self.text[: self.start].rstrip(" \"'“‘(")[-1:].strip(".!?:")

    @property
    def before(self) -> str:
        """The word that is joined to it by a space or a hyphen, if any."""
        return found[1] if (found := _BEFORE.search(self.text, 0, self.start)) else ""

    @property
    def after(self) -> str:
        return found[1] if (found := _AFTER.match(self.text, self.end)) else ""


def usual_spelling(uses: Sequence[Use]) -> str:
    """A capital at the start of a sentence, or in a headline, says little."""
    forms = Counter(use.written for use in [u for u in uses if not u.opens_a_sentence] or uses)
    usual = max(forms, key=lambda form: forms[form] * (1 + 2 * form.islower()))
    return usual + "." * bool(_INITIALS.search(usual))


def widened(uses: list[Use], avoided: Collection[str]) -> list[Use]:
    """With what nearly always goes with them: "George Floyd", "COVID-19", "oil spill"."""
    for _ in range(_MOST_ADDED):
        is_name = not usual_spelling(uses).islower()
        wider = [longer for use in uses for longer in _longer(use, is_name, avoided)]
        share = _OFTEN if is_cut_short(uses, avoided) else _USUAL
        if not (usual := commonest(wider, share * len(uses))):
            break
        uses = usual
    return uses


def is_cut_short(uses: Sequence[Use], avoided: Collection[str]) -> bool:
    """Whether a name nearly always goes on, as a first name does, or "World Health"."""

    def goes_on(use: Use) -> bool:
        is_headline = fmean(word[0].islower() for word in use.text.split()) < 0.3
        is_capital = use.written[0].isupper() and use.after[:1].isupper()
        return is_capital and not is_headline and use.after.casefold() not in avoided

    return fmean(map(goes_on, uses)) >= _USUAL


def up_to_a_noun(uses: list[Use], avoided: Collection[str]) -> list[Use]:
    """English uses of a noun as they are, and of an adjective with its usual noun, as in "tropical
    storm". None of a verb or an adverb."""
    skipped = {"", *avoided, *stop_list("common")}
    for _ in range(_MOST_ADDED):
        if not uses or not _is_a_modifier(uses):
            return [] if not uses or _is_a_verb(uses) else uses
        longer = [
            use._replace(end=use.end + 1 + len(use.after))
            for use in uses
            if use.after.casefold() not in skipped and not use.after[0].isdigit()
        ]
        uses = commonest(longer, _OFTEN * len(uses))
    return []


def commonest(uses: Sequence[Use], fewest: float) -> list[Use]:
    """Those that have the commonest wording, if there are so many."""
    forms = Counter(use.written.casefold() for use in uses).most_common(1)
    if not forms or forms[0][1] < max(fewest, _FEWEST_USES):
        return []
    return [use for use in uses if use.written.casefold() == forms[0][0]]


def _longer(use: Use, is_name: bool, avoided: Collection[str]) -> list[Use]:
    """A name grows by capitalised words, and a noun by words that may be nouns."""

    def suits(word: str, is_joined: bool) -> bool:
        if word.casefold() in avoided or word.casefold() in stop_list("lucene"):
            return False
        if is_name:
            return word[0].isupper() and word != "I"
        is_plain = word.islower() and word not in stop_list("common") and word not in _PAST
        return is_plain and is_joined and not word.endswith(("s", "ed", "ly"))

    text, start, end = use
    before, after = _NAME_BEFORE.search(text, 0, start), _NAME_AFTER.match(text, end)
    found = []
    if before and suits(before[1], before[1] == use.before):
        found += [Use(text, before.start(), end)] * (is_name or not before[1].endswith("ing"))
    if is_name and use.before in _PARTICLES:
        found.append(use._replace(start=start - len(use.before) - 1))
    if not is_name and use.written.endswith(("s", "ed")):
        return found
    is_suffix = is_name and after and re.fullmatch(r"-(\d+|\w{1,3})", after[0])
    if after and (is_suffix or suits(after[1], after[1] == use.after)):
        found.append(Use(text, start, after.end()))
    return found


def _is_a_modifier(uses: Sequence[Use]) -> bool:
    """Whether they end in an adjective, or inside a word, as "post" does in "post-war"."""
    word = _last_word(uses)
    if word.islower() and fmean(use.text[use.end :][:1] == "-" for use in uses) > 0.5:
        return True
    stops = fmean(not use.after or _is_grammar(use.after) for use in uses)
    return bool(_LIKE_AN_ADJECTIVE.search(word)) and stops < 0.2


def _is_a_verb(uses: Sequence[Use]) -> bool:
    """Whether they end in a verb or an adverb. A noun often follows an article or a preposition,
    or ends a clause."""
    word = _last_word(uses)
    if not word.islower():
        return (
            word.endswith("ly")
            and all(use.opens_a_sentence for use in uses)
            and bool(_INFLECTED.search(word))
        )
    before = [use.before.casefold() for use in uses]
    if word in _PAST or _INFLECTED.search(word):
        return not word.endswith("ing") or fmean(w in ("a", "an", "the") for w in before) < 0.15
    if word != usual_spelling(uses) or fmean(not use.after for use in uses) >= 0.25:
        return False
    leads_on = fmean(_is_grammar(use.after) for use in uses) >= 0.3
    has_one_object = _THIRD_PERSON.search(word) and len({u.after for u in uses}) < len(uses) / 2
    is_verb = leads_on or bool(has_one_object)
    return is_verb and fmean(w in _BEFORE_A_NOUN for w in before) < 0.1


def _is_grammar(word: str) -> bool:
    is_common = word.casefold() in stop_list("common") and word not in ("and", "or")
    return is_common or word[:1].isdigit()


def _last_word(uses: Sequence[Use]) -> str:
    return re.split("[ -]", usual_spelling(uses))[-1]
