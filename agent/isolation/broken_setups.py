"""Four classic mistakes, really made, so that the check can be seen to fail.

The check is handed a workspace class and is not told which. These only ever open scratch data.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..accounts.keys import Namespace, Scope
from ..accounts.profiles import Account
from ..graph import Graph, build_graph
from ..memory.memories import Memories
from ..workspace.workspace import Workspace


class OneThread(Scope):
    def thread_key(self, thread_id: str) -> str:
        return "1"


class OneNamespace(Scope):
    @property
    def namespace(self) -> Namespace:
        return ("app", "users", "everyone")


class PrefixMemories(Memories):
    def readable_namespaces(self) -> list[Namespace]:
        mine = ".".join(self.ensure_owner())
        return [
            owner for owner in self.store.history.owners(()) if ".".join(owner).startswith(mine)
        ]


class SharedThread(Workspace):
    def account(self, name: str, tenant: str) -> Account:
        return Account(self.tenant(tenant), name, OneThread)


class SharedNamespace(Workspace):
    def account(self, name: str, tenant: str) -> Account:
        return Account(self.tenant(tenant), name, OneNamespace)


class PrefixMatch(Workspace):
    memories_type = PrefixMemories


class NoCheckpointer(Workspace):
    def compile(self) -> Graph:
        return build_graph(None, self.store)


@dataclass(frozen=True)
class Leak:
    workspace_type: type[Workspace]
    story: str
    mistake: Callable[..., Any]
    fix: Callable[..., Any]  # the code that the app really runs


LEAKS = {
    "shared-thread": Leak(
        SharedThread,
        "Every chat uses the same thread_id, as in many first examples. Each new chat begins "
        "with whatever was said last, by anyone.",
        OneThread.thread_key,
        Scope.thread_key,
    ),
    "shared-namespace": Leak(
        SharedNamespace,
        "All users' memories go into one namespace, so anyone can recall anyone's.",
        vars(OneNamespace)["namespace"].fget,
        vars(Scope)["namespace"].fget,
    ),
    "prefix-match": Leak(
        PrefixMatch,
        "Namespaces are matched as text, so al finds what belongs to alice. The names a_ice and "
        "a%ice get the labels a-ice and a-ice-2, and leak in the same way. The app names each "
        "owner's namespace in full, and searches for none.",
        PrefixMemories.readable_namespaces,
        Memories.readable_namespaces,
    ),
    "no-checkpointer": Leak(
        NoCheckpointer,
        "The graph is compiled without a checkpointer. Nothing leaks, because no thread "
        "remembers anything.",
        NoCheckpointer.compile,
        Workspace.compile,
    ),
}
