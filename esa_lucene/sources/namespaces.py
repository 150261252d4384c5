"""What a wiki's titles say of their pages."""

from collections.abc import Mapping

FILE, CATEGORY = 6, 14
# Every wiki understands these English names beside its own.
_CANONICAL = {
    **{"media": -2, "special": -1, "talk": 1, "user": 2, "wikipedia": 4, "project": 4},
    **{"file": FILE, "image": FILE, "mediawiki": 8, "template": 10, "help": 12},
    **{"category": CATEGORY, "portal": 100, "draft": 118, "module": 828},
}


class Namespaces:
    def __init__(self, local: Mapping[str, int] | None = None, language: str = "en") -> None:
        self.language = language
        talk = {f"{name} talk": key + 1 for name, key in _CANONICAL.items() if key > 1}
        self._keys = (
            _CANONICAL | talk | {name.casefold(): key for name, key in (local or {}).items()}
        )

    def of(self, title: str) -> int:
        """0 for an article."""
        prefix, colon, _ = title.partition(":")
        return self._keys.get(prefix.replace("_", " ").strip().casefold(), 0) if colon else 0
