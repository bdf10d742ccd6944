"""The versions that take a change back. An undo is one more version, so it can be undone too."""

from collections.abc import Collection, Sequence

from ..accounts.keys import Namespace
from ..errors import NotFoundError
from ..text.keywords import fingerprint
from .memory import Action, Memory
from .version_history import VersionHistory


def undoing(history: VersionHistory, memory: Memory, also: Collection[int] = ()) -> Memory:
    """The next version, restoring the last one that is neither this nor among `also`."""
    if memory.value is None:
        raise NotFoundError("This memory was erased, which cannot be undone.")
    count = memory.version - 1
    earlier = history.versions(memory.owner, memory.id)[:count] if count else []
    old = next((old for old in reversed(earlier) if old.version not in also), None)
    if old is None or (old.action == "proposed" and memory.status != "deleted"):
        return memory.then("deleted")
    # A proposal that was declined comes back as a proposal.
    action: Action = old.action if old.action in ("deleted", "proposed") else "restored"
    kept = {name: getattr(old, name) for name in ("value", "namespace", "pinned", "origin")}
    return memory.then(action, **kept)


def without_twins(steps: Sequence[tuple[Memory, Memory]], alike: Sequence[Memory]) -> list[Memory]:
    """Each step is (a version, its undoing). If another memory in `alike` now has the same words,
    the undo is skipped, since it would make a duplicate."""
    ids = {now.id for now, _ in steps}
    taken = {_words(m) for m in alike if m.id not in ids and m.status != "deleted"}
    versions = []
    for now, undone in steps:
        comes_back = now.status == "deleted" or _words(now) != _words(undone)
        # Code that chooses its keys may well keep one value under two.
        if not (comes_back and _words(undone) in taken and now.key == now.id):
            versions.append(undone)
        elif now.status != "deleted":
            versions.append(now.then("deleted"))
    return versions


def is_undone(history: VersionHistory, version: Memory, newest: Memory) -> bool:
    wanted = undoing(history, version)
    fields = ("status", "value", "namespace", "pinned")
    return all(getattr(newest, name) == getattr(wanted, name) for name in fields)


def _words(memory: Memory) -> tuple[Namespace, str]:
    return memory.namespace, fingerprint(memory.text)
