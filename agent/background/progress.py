"""How long work tells a page or a terminal where it stands."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    doing: str
    done: int = 0  # bytes
    total: int = 0

    @property
    def fraction(self) -> float:
        return min(self.done / self.total, 1) if self.total else 0

    def __str__(self) -> str:
        if not self.total:
            return self.doing
        return f"{self.doing}: {self.done / 1e6:,.0f} of {self.total / 1e6:,.0f} MB"


Reporter = Callable[[Progress], None]
