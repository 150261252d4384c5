"""How often the chosen label was the known one."""

import unicodedata
from collections import Counter
from collections.abc import Iterable


class Confusions:
    """A known label is matched with the names whatever its case or spacing."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = list(names)
        self._spellings = {label_key(name): name for name in self.names}
        self.counts: Counter[tuple[str, str | None]] = Counter()
        """By the known label and the chosen one."""
        self.foreign: Counter[str] = Counter()
        """The known labels that are none of the names."""

    def add(self, known: str, chosen: str | None) -> None:
        if name := known if known in self.names else self._spellings.get(label_key(known)):
            self.counts[name, chosen] += 1
        elif known:
            self.foreign[known] += 1

    @property
    def right(self) -> int:
        return sum(self.counts[name, name] for name in self.names)

    @property
    def accuracy(self) -> float | None:
        return self.right / self.counts.total() if self.counts else None


def label_key(label: str) -> str:
    """The same for two spellings of a label, which differ in case, spacing or a full stop."""
    plain = unicodedata.normalize("NFKC", label).casefold().rstrip(". ")
    return " ".join(plain.replace("_", " ").split())
