"""Every place where one user's threads of a graph of your own hold a phrase.

The graph's own code decides what reaches a prompt. So a thread can reach the phrase if its state
has it, or if it has read from a namespace that has it now.
"""

from collections.abc import Callable, Iterator
from typing import Any, cast

from ...graphs.custom.store_history import StoreItem
from ...graphs.custom.thread import GraphThread
from ...memory.memory import text_of
from ...messages.values import messages_in
from ...workspace.user import User
from ..trace import Phrase, Place, Trace, in_labels
from .markers import content_of


def trace_graph(
    user: User, text: str, watch: Callable[[float], object] = lambda _: None, only_own: bool = False
) -> Trace:
    """With `only_own`, items that other users wrote are left out."""
    phrase, found, records = Phrase(text), Trace(), user.threads()
    history = cast(GraphThread, user.thread()).adapter.store.history
    profile = own.id if (own := user.account.find()) else -1
    items = history.items(profile=profile if only_own else None)
    items = [item for item in items if _excerpt(item, phrase)]
    reached: list[StoreItem] = []
    for done, record in enumerate(records):
        watch(done / len(records))
        thread = cast(GraphThread, user.thread(record.thread_id))
        found.places += dict.fromkeys([*in_labels(thread, phrase), *_in_thread(thread, phrase)])
        calls = thread.calls(thread.timeline.find())
        if count := sum(
            c.kind == "model" and bool(phrase.excerpt(content_of(c.request))) for c in calls
        ):
            sent = f"Requests that had it: {count:,}"
            found.places.append(Place("Requests sent", thread.id, sent, thread.id))
        reads = [call.request for call in calls if call.kind in ("get", "search")]
        reached += (readable := [item for item in items if any(_finds(r, item) for r in reads)])
        routes = [*dict.fromkeys(f"the store, in {'/'.join(item.namespace)}" for item in readable)]
        state = thread.state(record.head).values if record.head else {}
        found.routes[thread.id] = ["its own state"] * bool(
            phrase.excerpt(content_of(state))
        ) + routes
    for item in (item for item in items if item.profile == profile or item in reached):
        kind = "Store item" if item.profile == profile else "Store item of someone else's"
        where = f"{'/'.join(item.namespace)} · {item.key}"
        found.places.insert(0, Place(kind, where, _excerpt(item, phrase)))
    return found


def _in_thread(thread: GraphThread, phrase: Phrase) -> Iterator[Place]:
    """Where it first appears in each field, on any branch and in any subgraph."""
    history, seen = thread.history(), set[tuple[str, str]]()
    rows = thread.timeline.find()[::-1]
    made = {row.parent: row.id for row in rows}
    for saved in history.with_subgraphs([row.id for row in rows]):
        address = saved.config["configurable"]
        start = saved.metadata.get("parents", {}).get("") or address["checkpoint_id"]
        for _, field, value in saved.pending_writes or ():
            for each in messages_in(value) if field == "messages" else [value]:
                excerpt = phrase.excerpt(content_of(each))
                if excerpt and (field, excerpt) not in seen:
                    seen.add((field, excerpt))
                    kind = "Subgraph state" if address.get("checkpoint_ns") else "State"
                    where = f"{thread.id} · {field.strip('_')}"
                    yield Place(kind, where, excerpt, thread.id, made.get(start, start))


def _excerpt(item: StoreItem, phrase: Phrase) -> str:
    return phrase.in_any(text_of(item.value), item.key, "/".join(item.namespace))


def _finds(read: dict[str, Any], item: StoreItem) -> bool:
    """Whether that `get` or `search` could return this item."""
    if "key" in read:
        return (tuple(read["namespace"]), read["key"]) == (item.namespace, item.key)
    prefix, wanted = tuple(read.get("namespace_prefix", ())), read.get("filter", {})
    plain = {name: value for name, value in wanted.items() if not isinstance(value, dict)}
    return item.namespace[: len(prefix)] == prefix and all(
        isinstance(item.value, dict) and item.value.get(name) == value
        for name, value in plain.items()
    )
