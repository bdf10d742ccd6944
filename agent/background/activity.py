"""What a run is doing right now, for the timeline to show while it happens."""

from contextvars import ContextVar
from dataclasses import dataclass, field


@dataclass(frozen=True)
class StoreUse:
    action: str  # get, search, list, put or delete
    namespace: tuple[str, ...]
    detail: str  # a key, or how much was found


@dataclass
class Activity:
    running: list[str] = field(default_factory=list)  # nodes
    store: list[StoreUse] = field(default_factory=list)


current_activity: ContextVar[Activity | None] = ContextVar("activity", default=None)


def note_store_use(action: str, namespace: tuple[str, ...], detail: str) -> None:
    """Does nothing outside a run."""
    if activity := current_activity.get():
        activity.store.append(StoreUse(action, namespace, detail))
