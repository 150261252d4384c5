"""A TSA score with the pairs of concepts that it adds up from, and its table."""

from dataclasses import dataclass
from typing import Any

from esa_lucene.base import aligned, html_table, shortened

_MATCHES_SHOWN = 10


@dataclass(frozen=True)
class Match:
    concept_a: str
    concept_b: str
    q: float
    lag: float
    """In bins; positive when the second concept follows the first."""
    share: float
    rows: tuple[int, int]
    """The rows of their series."""
    chance: float = 0.0
    """Under match="excess", the Q that it had to pass."""

    @property
    def is_shared(self) -> bool:
        """Whether the two have one name, which matches whatever the dates."""
        return self.rows[0] == self.rows[1]


@dataclass(frozen=True, repr=False)
class Explanation:
    a: str
    b: str
    score: float
    static_share: float
    """With match="combined", ESA's part. It and the matches' shares add up to the score."""
    bin: str
    matches: list[Match]

    def by_time(self) -> list[Match]:
        """The matches of two different names, the largest share first."""
        return sorted((m for m in self.matches if not m.is_shared), key=lambda m: -m.share)

    def to_text(self, top: int = _MATCHES_SHOWN) -> str:
        """The score, and a table of the `top` matches."""
        header, rows = self._table(top)
        lines = [self._heading(), *[aligned(header, rows)] * bool(rows)]
        if idle := sum(not round(match.share, 4) for match in self.by_time()):
            lines.append(f"Matches that add nothing to the score: {idle}.")
        return "\n".join(lines)

    __repr__ = to_text

    def _repr_html_(self) -> str:
        return html_table(self._heading(), *self._table(_MATCHES_SHOWN))

    def _heading(self) -> str:
        static = f"\nOf that, {self.static_share:.4f} is ESA's." * bool(self.static_share)
        return f"{shortened(self.a, 40)} ~ {shortened(self.b, 40)}: {self.score:.4f}{static}"

    def _table(self, top: int) -> tuple[list[str], list[list[Any]]]:
        # A match that adds nothing is no reason.
        listed = [match for match in self.by_time() if round(match.share, 4)][:top]
        rows: list[list[Any]] = [
            [shortened(m.concept_a, 36), shortened(m.concept_b, 36), m.q, m.chance, m.lag, m.share]
            for m in listed
        ]
        if shared := [match for match in self.matches if match.is_shared]:
            names = shortened("; ".join(match.concept_a for match in shared), 36)
            total = sum(match.share for match in shared)
            rows.insert(0, [f"({len(shared)} equal names)", names, 1.0, None, None, total])
        header = [shortened(self.a, 36), shortened(self.b, 36), "Q", "chance", f"lag ({self.bin}s)"]
        if not any(match.chance for match in listed):
            for row in (header, *rows):
                del row[3]
        return [*header, "share"], [[*cells, f"{share:.4f}"] for *cells, share in rows]
