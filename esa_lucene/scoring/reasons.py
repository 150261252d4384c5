"""From a space's split of a score to an explanation that names everything in it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from esa_lucene.alignment.matcher import BOTH_RETRIEVE
from esa_lucene.index.files import IndexFiles
from esa_lucene.naming.concepts import ReasonName, name_reasons
from esa_lucene.projection.space import Queries, ScorePart, Space
from esa_lucene.scoring.explanation import Explanation, Identity, Member, SharedConcept
from esa_lucene.sparse.rows import Rows


def explanation(
    space: Space,
    files: IndexFiles,
    identities: Callable[[np.ndarray], list[Identity]],
    two: Queries | Rows,
    top: int | None,
    texts: tuple[str, str] = ("", ""),
) -> Explanation:
    reasons, differences, unseen = space.split(two)
    if differences and isinstance(two, Queries) and tuple(two.texts) != texts:
        differences = space.changes(texts)  # Their contexts are nothing that the texts say.
    is_named = space.count("topic") > 0 and any(texts)
    # Naming joins some reasons, so the first few depend on them all.
    shown = [reason for reason in reasons if reason.share >= space.least_reason]
    shown = shown[: None if is_named else top]
    columns = np.concatenate([np.empty(0, int), *(reason.columns for reason in shown)])
    named = dict(zip(columns.tolist(), identities(columns), strict=True))
    leads = np.concatenate([columns[:0], *map(_described_by, shown)])
    abstracts = dict(zip(leads, files.catalog.abstracts(space.ordinals[leads]), strict=True))
    groups = [reason.columns for reason in shown if not reason.words]
    sides = [two.take([0]), two.take([1])] if isinstance(two, Queries) else []
    found = [space.leading_words(side, groups) for side in sides] or [[[] for _ in groups]] * 2
    leading = zip(*found, strict=True)
    written = [set(words) for words in files.analyzer.words(texts)]

    def row(reason: ScorePart) -> SharedConcept:
        members = [
            Member(title, share, id, kind, url)
            for (id, title, kind, url), share in zip(
                map(named.__getitem__, reason.columns.tolist()), reason.parts.tolist(), strict=True
            )
        ]
        words = reason.words or next(leading)
        added = [
            [word for word in side if word not in present and not reason.words]
            for side, present in zip(words, written, strict=True)
        ]
        abstract = " / ".join(abstracts[at] for at in _described_by(reason))
        if reason.kind == "match":
            # A note may end in the senses' definitions, or else it leads up to a concept's name.
            names = [abstracts[at].partition(": ")[2] for at in reason.columns]
            abstract = " / ".join(
                [m.title for m in members] if reason.note == BOTH_RETRIEVE else names
            )
        if reason.title:
            lead = Identity(reason.title, reason.title, reason.kind, None)
        else:
            lead, members = named[reason.columns[0]], members if members[1:] else []
        identity = lead.id, lead.kind, lead.url
        return SharedConcept(
            lead.title,
            float(reason.share),
            words[0],
            words[1],
            abstract,
            *identity,
            added[0],
            added[1],
            members,
            reason.note,
        )

    def joined(name: ReasonName, parts: list[SharedConcept]) -> SharedConcept:
        whole = _joined(parts)
        count = len(whole.members)
        if name.column is None:
            note = f"such words lead both texts to {count:,} concepts" if count > 1 else ""
            abstract = "" if note else whole.abstract
            return replace(whole, title=name.title, url=None, abstract=abstract, note=note)
        (article,) = identities(np.array([name.column]))
        (abstract,) = files.catalog.abstracts(space.ordinals[[name.column]])
        note = f"{count:,} concepts around it" if count > 1 else ""
        return replace(whole, abstract=abstract, note=note, **article._asdict())

    rows = list(map(row, shown))
    loose = [at for at, reason in enumerate(rows) if reason.kind in ("article", "synset", "topic")]
    if loose and is_named:
        titles = [rows[at].title for at in loose]
        behind = [(rows[at].words_a, rows[at].words_b) for at in loose]
        names = name_reasons([shown[at] for at in loose], titles, behind, texts, space, files)
        new = [joined(name, [rows[loose[at]] for at in name.groups]) for name in names]
        rows = [reason for at, reason in enumerate(rows) if at not in loose] + new
        rows.sort(key=lambda reason: -reason.share)
    shares = [reason.share for reason in rows] + [reason.share for reason in reasons[len(shown) :]]
    rows = rows[:top]
    score = min(1.0, float(sum(reason.share for reason in reasons)))
    left_out = len(shares) - len(rows), float(sum(shares[len(rows) :]))
    return Explanation(*texts, score, rows, *left_out, differences=differences, unseen=list(unseen))


def _joined(parts: list[SharedConcept]) -> SharedConcept:
    """One reason with the shares and the members of all, and the words of the first."""
    members = [
        member
        for part in parts
        for member in part.members or [Member(part.title, part.share, part.id, part.kind, part.url)]
    ]
    members.sort(key=lambda member: -member.share)
    share = sum(part.share for part in parts)
    return replace(parts[0], share=share, members=members if members[1:] else [])


def _described_by(reason: ScorePart) -> np.ndarray:
    """The concepts whose abstract describes the reason."""
    return reason.columns if reason.kind == "match" else reason.columns[: not reason.title]
