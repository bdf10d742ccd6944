"""Who owns what: the one place that makes checkpointer keys and store namespaces.

Labels hold only letters, digits and hyphens, so no name can reach into another's key.
"""

import re
import unicodedata
from collections.abc import Container
from dataclasses import dataclass
from itertools import count

from .errors import InputError

MAX_NAME_LENGTH = 100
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


def clean_text(text: str, what: str, limit: int) -> str:
    """Text that can be stored anywhere, or an error that says why not."""
    if len(text) > limit:
        raise InputError(f"{what} can have {limit:,} characters; this one has {len(text):,}.")
    if not text.strip():
        raise InputError(f"{what} cannot be empty.")
    if odd := re.search("[\0\ud800-\udfff]", text):
        raise InputError(f"{what} cannot hold the character U+{ord(odd[0]):04X}.")
    return text


def clean_name(name: str, what: str) -> str:
    """A name on one line, the same however its spaces and accents were typed."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if any(unicodedata.category(character) == "Cc" for character in name):
        raise InputError(f"{what} cannot hold control characters.")
    return clean_text(name, what, MAX_NAME_LENGTH)


def new_label(name: str, taken: Container[str]) -> str:
    """`J. Doe` becomes `j-doe`, or `j-doe-2` if that is taken."""
    stem = "-".join(re.findall(r"[^\W_]+", name.lower())) or "user"
    labels = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(label for label in labels if label not in taken)
