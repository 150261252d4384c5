"""A measured value with its interval."""

from dataclasses import dataclass

# Rounding error must not count as a difference.
NEGLIGIBLE = 1e-12


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% percentile interval."""

    value: float | None
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        return self._format(".3f")

    def _format(self, style: str) -> str:
        if self.value is None:
            return "-"
        if self.low is None or self.high is None:
            return f"{self.value:{style}}"
        return f"{self.value:{style}} [{self.low:{style}}, {self.high:{style}}]"


@dataclass(frozen=True)
class Difference(Estimate):
    """One figure minus another, over the same resamples."""

    def __str__(self) -> str:
        return self._format("+.3f")

    @property
    def verdict(self) -> str:
        """Whether the first is better: "holds", "does not hold", "within noise", "not measured"."""
        if self.low is None or self.high is None:
            return "not measured"
        if self.low > NEGLIGIBLE:
            return "holds"
        return "does not hold" if self.high < -NEGLIGIBLE else "within noise"
