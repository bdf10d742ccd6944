"""Who owns what: the one place that makes checkpointer keys and store namespaces.

Each name is given a label, such as `j-doe` for `J. Doe`. A label has only letters, digits and
hyphens, so no name can be made to spell another user's key.
"""

import re
from collections.abc import Container
from dataclasses import dataclass
from itertools import count

Namespace = tuple[str, ...]


@dataclass(frozen=True)
class Scope:
    """One user of one tenant, by label."""

    tenant: str
    user: str

    def thread_key(self, thread_id: str) -> str:
        return f"{self.tenant}/{self.user}/{thread_id}"

    @property
    def namespace(self) -> Namespace:
        """Every namespace of this user starts with this."""
        return (self.tenant, "users", self.user)

    @property
    def knowledge(self) -> Namespace:
        """What every user of the tenant may recall."""
        return knowledge_namespace(self.tenant)


def knowledge_namespace(tenant_label: str) -> Namespace:
    return (tenant_label, "knowledge")


def owner_of(namespace: Namespace) -> Namespace:
    """The start of a namespace that says whose it is."""
    return namespace[:3] if namespace[1:2] == ("users",) else namespace[:2]


def new_label(name: str, taken: Container[str]) -> str:
    """`J. Doe` becomes `j-doe`, or `j-doe-2` if that is taken."""
    stem = "-".join(re.findall(r"[^\W_]+", name.lower())) or "user"
    labels = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(label for label in labels if label not in taken)
