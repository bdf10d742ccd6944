"""The two owners of memories: a user, and a tenant. Pages, tools and scripts all use these."""

from collections.abc import Collection, Mapping, Sequence

from ..accounts.keys import Namespace, knowledge_namespace
from ..accounts.profiles import Account, Tenant
from ..text.keywords import fingerprint
from .collection import MemoryCollection
from .memory import Memory
from .store import MemoryStore


class Memories(MemoryCollection):
    """A user writes only their own memories, and recalls the tenant's knowledge too."""

    def __init__(self, store: MemoryStore, account: Account) -> None:
        super().__init__(store)
        self.account = account

    def owner(self) -> Namespace | None:
        return profile.scope.namespace if (profile := self.account.find()) else None

    def ensure_owner(self) -> Namespace:
        return self.account.ensure().scope.namespace

    def readable_namespaces(self) -> list[Namespace]:
        if profile := self.account.find():
            return [profile.scope.namespace, profile.scope.knowledge]
        return Knowledge(self.store, self.account.tenant).readable_namespaces()

    def resolve(self, ids: Collection[str]) -> dict[str, Memory]:
        """The newest version of each of these memories that this user may read."""
        owners = self.readable_namespaces() if ids else []
        return {m.id: m for owner in owners for m in self._history.newest(owner, "id", ids)}

    def resolve_versions(self, versions: Mapping[str, int]) -> dict[str, Memory]:
        """The same, as each memory read at a given version."""
        return {
            id_: newest
            if newest.version == versions[id_]
            else self._history.versions(newest.owner, id_)[versions[id_] - 1]
            for id_, newest in self.resolve(versions).items()
        }

    def all_versions(self) -> list[Memory]:
        """Of the user's own memories. Of shared knowledge, only what is there now."""
        mine = self.owner()
        found = [m for owner in self.readable_namespaces() for m in self._history.everything(owner)]
        return [memory for memory in found if memory.owner == mine or memory.status == "live"]

    def written_from(self, message_ids: Collection[str]) -> list[Memory]:
        """Every version that one of these messages caused."""
        owner = self.owner()
        return self._history.from_messages(owner, message_ids) if owner and message_ids else []

    def learned_from(self, message_id: str) -> list[Memory] | None:
        """The memories that still hold this message's words. None if it never gave any."""
        written = {m.id for m in self.written_from([message_id]) if m.action != "deleted"}
        newest = self.resolve(written).values()
        held = [m for m in newest if m.status != "deleted" and m.origin.message_id == message_id]
        return held if written else None

    def deleted_since(self, moment: float) -> list[Memory]:
        return self._history.deleted_since(owner, moment) if (owner := self.owner()) else []

    def was_dropped(self, text: str, *, since: float) -> bool:
        """Whether a memory that said this has been deleted or corrected since then."""
        owner = self.owner()
        holders = self._history.ever_said(owner, text) if owner else set()
        return any(
            memory.updated_at > since
            and (memory.status != "live" or fingerprint(memory.text) != fingerprint(text))
            for memory in self.resolve(holders).values()
        )

    def save(self, versions: Sequence[Memory]) -> Sequence[Memory]:
        self.account.find(anew=True)  # nothing may be left in an erased user's namespace
        return super().save(versions)


class Knowledge(MemoryCollection):
    """What a whole tenant shares. No tool is ever given this handle."""

    def __init__(self, store: MemoryStore, tenant: Tenant) -> None:
        super().__init__(store)
        self._tenant = tenant

    def owner(self) -> Namespace | None:
        return knowledge_namespace(label) if (label := self._tenant.label()) else None

    def ensure_owner(self) -> Namespace:
        return knowledge_namespace(self._tenant.ensure())
