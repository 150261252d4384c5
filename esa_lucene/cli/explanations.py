"""An explanation on the terminal."""

from typing import TYPE_CHECKING

from esa_lucene.base.texts import shortened
from esa_lucene.cli.printing import print_table

if TYPE_CHECKING:
    from esa_lucene.scoring.explanation import Explanation, SharedConcept


def print_explanation(why: "Explanation") -> None:
    print(f"{shortened(why.a, 40)} ~ {shortened(why.b, 40)}: {why.score:.4f}")
    if why.verdict:
        print(f"{why.verdict}. {why.scale_line()}")
    for line in (*why.warnings, *why.difference_lines()):
        print(shortened(line, 200))
    sides = (why.a, why.sense_a, why.context_a), (why.b, why.sense_b, why.context_b)
    for text, sense, context in sides:
        if context and len(text.split()) < 4:
            label = f"sense {sense}" if sense else "context"
            print(f"{shortened(text, 40)}, {label}: {shortened(context, 90)}")
    if not why.concepts:
        print("The texts share no concept.")
        return
    rows = [
        [
            _title(concept),
            f"{concept.share:.4f}",
            f"{concept.share / why.score:6.1%}",
            shortened(_words(concept), 60),
            shortened(concept.about, 70),
        ]
        for concept in why.concepts
    ]
    if why.other_concepts:
        rest = f"{why.other_share:.4f}", f"{why.other_share / why.score:6.1%}"
        rows.append([f"({why.other_concepts:,} more)", *rest, "", ""])
    added = any(concept.added_a or concept.added_b for concept in why.concepts)
    header = ["reason", "share", "of all", "words (+ added)" if added else "words", "about"]
    print_table(header, rows)


def _title(concept: "SharedConcept") -> str:
    more = f" +{len(concept.members) - 1:,}" if concept.is_group else ""
    return shortened(concept.title, 40) + more


def _words(concept: "SharedConcept") -> str:
    sides = (concept.words_a, concept.added_a), (concept.words_b, concept.added_b)
    a, b = (", ".join("+" * (word in added) + word for word in words) for words, added in sides)
    return a if a.lower() == b.lower() else f"{a} ~ {b}"
