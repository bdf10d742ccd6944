"""How a fact from a chat becomes a memory, whether a tool or extraction brings it."""

import re
from dataclasses import replace

from ..words import gist, keywords
from .backlog import Unread
from .evidence import about_whom, one_of_a_kind
from .memories import Memories
from .record import DEFAULT_FOLDER, Memory, Source, clean_value, is_plain_text


def learn(memories: Memories, fact: str, source: Source, replaces: str = "") -> Memory:
    """A repeat changes nothing, and a correction becomes the next version of the old fact."""
    value = clean_value(" ".join(fact.split()))
    # Searched before taking the lock, since it may have to embed.
    outdated = only_match(memories, replaces) if replaces.strip() else None
    outdated = outdated or _of_the_same_kind(memories, fact)
    with memories.store.changing():
        if twins := [m for m in memories.alike([fact]) if m.status != "deleted"]:
            return twins[0]
        memory = memories.draft(value, (DEFAULT_FOLDER,), source)
        # One sentence must not overwrite a JSON object with many fields.
        if outdated and not is_plain_text(outdated.value or {}):
            outdated = None
        # Nor does a fact about a sister correct one about the user.
        if outdated and about_whom(outdated.text) != about_whom(fact):
            outdated = None
        if memories.account.learning() == "ask":
            memory = replace(
                memory,
                status="proposed",
                action="proposed",
                replaces=outdated.id if outdated else None,
            )
        elif outdated:
            memory = outdated.then("edited", source, value=value)
        return memories.save([memory])[0]


def is_news(memories: Memories, fact: str, unread: Unread) -> bool:
    """False if a tool has saved it from this message, or it was taken back after being said."""
    said = set(keywords(fact))
    if any(len(said & {*barred}) * 2 > len(barred) for barred in unread.barred or ()):
        return False
    for memory in memories.written_from([unread.message_id]):
        saved_by_tool = (
            memory.source.author == "agent"
            and len(said & {*keywords(memory.text)}) * 3 >= len(said) * 2
        )
        if saved_by_tool or memory.action == "deleted" or not memory.value:
            return False
    return not memories.was_dropped(fact, since=unread.said_at)


def accept(memories: Memories, key: str) -> None:
    """Say yes to a proposal. To say no, delete it."""
    with memories.store.changing():
        proposal = memories.get(key)
        if proposal.status != "proposed":
            return
        outdated = memories.get(proposal.replaces) if proposal.replaces else None
        if outdated and outdated.status == "live":
            correction = outdated.then("edited", proposal.source, value=proposal.value)
            memories.save([proposal.then("merged", status=None), correction])
            # Its words now live in the corrected memory, and must go when that is erased.
            memories.store.ledger.blank([proposal])
        else:
            memories.save([proposal.then("accepted", proposal.source)])


def only_match(memories: Memories, words: str) -> Memory | None:
    """The one memory that these words mean. Guessing between two would lose data."""
    own = [m for m in memories.search(words, 10, wait=False) if m.owner == memories.owner()]
    own += [m for m in memories.alike([words]) if m.status == "live"]
    if exact := [memory for memory in own if gist(memory.text) == gist(words)]:
        return exact[0]
    wanted = set(keywords(words))
    # "My name" does not mean "my dog's name".
    covering = [m for m in own if wanted and about_whom(m.text) <= wanted <= {*keywords(m.text)}]
    return covering[0] if len(covering) == 1 else None


def _of_the_same_kind(memories: Memories, fact: str) -> Memory | None:
    """Models often fail to say what a correction replaces. For a name or a home, we can tell."""
    if (kind := one_of_a_kind(fact)) is None:
        return None
    own = [m for m in memories.search(kind, 50, wait=False) if m.owner == memories.owner()]
    # A memory that says more than this one thing would lose the rest.
    same = [
        m for m in own if one_of_a_kind(m.text) == kind and not re.search(r",|;|\. | and ", m.text)
    ]
    return same[0] if len(same) == 1 else None
