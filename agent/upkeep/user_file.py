"""All of one user in one JSON file: threads, memories with their history, and lessons done."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

from pydantic import Field

from ..accounts.keys import Namespace
from ..accounts.profiles import LearningMode
from ..errors import ConflictError, InputError, NotFoundError
from ..exercises.hand_in import hand_in, handed_in
from ..exercises.report import ExerciseReport
from ..graphs.builtin import SCHEMA
from ..lessons.progress import by_lesson, progress_of, record_step, steps_done
from ..memory.memory import Action, Author, Memory, Origin, Source, Status, clean_value
from ..text.dates import LAST_MOMENT
from ..text.validation import clean_name, clean_text
from ..threads.files.export import as_json, to_thread_file
from ..threads.files.schema import FileModel, ThreadFile
from ..threads.files.validation import as_shape, check, read_json
from ..workspace.user import User


class ExportedThread(FileModel):
    thread: ThreadFile
    pinned: bool = False
    created_at: float = Field(ge=0, le=LAST_MOMENT)
    updated_at: float = Field(ge=0, le=LAST_MOMENT)


class Version(FileModel):
    namespace: str
    key: str
    value: dict[str, Any] | None  # None once erased
    action: Action
    pinned: bool = False
    author: Author = "user"
    thread_id: str | None = Field(default=None, max_length=100)
    message_id: str | None = Field(default=None, max_length=100)
    quote: str | None = None
    saved_at: float = Field(ge=0, le=LAST_MOMENT)
    said_at: float | None = Field(default=None, ge=0, le=LAST_MOMENT)


class History(FileModel):
    id: str = Field(min_length=1, max_length=100)
    status: Status | None  # None for a proposal that went into another memory
    replaces: str | None = None
    versions: list[Version] = Field(min_length=1)  # oldest first


class UserFile(FileModel):
    format: Literal["threadglass-user"]
    version: Literal[1]
    name: str
    tenant: str
    learning: LearningMode = "automatic"
    threads: list[ExportedThread]
    memories: list[History]
    lessons: dict[str, list[bool]]
    predictions: dict[str, list[str | None]] = Field(default={})  # for the steps in `lessons`
    handed_in: ExerciseReport | None = None


def export_user(user: User) -> str:
    _refuse_own_graph(user)
    if (owner := user.memories.owner()) is None:
        raise NotFoundError(f"Nothing is stored for {user.name} in the tenant {user.tenant}.")
    histories: dict[str, list[Memory]] = {}
    for memory in user.memories.store.history.everything(owner):
        histories.setdefault(memory.id, []).append(memory)
    threads = [
        ExportedThread(
            thread=to_thread_file(user.thread(record.thread_id)),
            pinned=record.pinned,
            created_at=record.created_at,
            updated_at=record.updated_at,
        )
        for record in user.threads()
    ]
    return as_json(
        UserFile(
            format="threadglass-user",
            version=1,
            name=user.name,
            tenant=user.tenant,
            learning=user.learning,
            threads=threads,
            memories=[_history(versions) for versions in histories.values()],
            lessons=progress_of(user),
            predictions={
                name: [step.prediction for step in steps]
                for name, steps in by_lesson(steps_done(user)).items()
            },
            handed_in=handed_in(user),
        )
    )


def read_user(data: bytes) -> UserFile:
    """The whole file is checked here, before anything is written."""
    file = as_shape(UserFile, "user", read_json(data))
    names = [clean_name(kept.thread.thread_id, "A thread_id") for kept in file.threads]
    ids = [clean_text(history.id, "A memory's id", 100) for history in file.memories]
    if len({*names}) < len(names) or len({*ids}) < len(ids):
        raise InputError("It has two threads with one thread_id, or two memories with one id.")
    for name, kept in zip(names, file.threads, strict=True):
        try:
            check(kept.thread, SCHEMA)
        except InputError as error:
            raise InputError(f"The thread {name}: {error}") from None
    for history in file.memories:
        if history.status in ("live", "proposed") and history.versions[-1].value is None:
            raise InputError(f"The memory {history.id} has no value.")
        _versions(history, ())
    for lesson, steps in file.lessons.items():
        if len(steps) > 100 or len(file.lessons) > 1000 or not clean_name(lesson, "A lesson"):
            raise InputError("It has more lessons or steps than any course.")
        for prediction in filter(None, file.predictions.get(lesson, ())):
            clean_text(prediction, "A prediction", 1000)
    return file


def import_user(
    user: User,
    file: UserFile,
    report: Callable[[float], object] = lambda _: None,
    *,
    merge: bool = False,
) -> None:
    """Adds what is not there yet, so an import that was cut short can simply be run again."""
    _refuse_own_graph(user)
    threads = [(user.thread(kept.thread.thread_id), kept) for kept in file.threads]
    for thread, kept in threads:
        if (record := thread.record()) and record.created_at != kept.created_at:
            raise ConflictError(
                f"{user.name} already has another thread called {thread.id}. Nothing was imported."
            )
    if not merge and is_someone_else(user, file):
        raise ConflictError(
            f"{user.name} exists already in the tenant {user.tenant}, with nothing from this "
            "file. Choose another name, or merge the two (--merge). Nothing was imported."
        )
    memories = user.memories
    with memories.store.changing():
        owner = memories.ensure_owner()
        held = {memory.id for memory in memories.store.history.everything(owner)}
        new = [m for each in file.memories if each.id not in held for m in _versions(each, owner)]
        memories.save(sorted(new, key=lambda memory: memory.updated_at))
    if user.learning == "automatic":  # a choice that they have made here stands
        user.learning = file.learning
    for lesson, steps in file.lessons.items():
        predictions = dict(enumerate(file.predictions.get(lesson, ())))
        for step, foresaw in enumerate(steps):
            record_step(user, lesson, step, foresaw=foresaw, prediction=predictions.get(step))
    if file.handed_in and not handed_in(user):
        hand_in(user, file.handed_in)
    for done, (thread, kept) in enumerate(threads):
        if thread.record() is None:
            thread.restore(
                kept.thread,
                lambda share: report((done + share) / len(threads)),  # noqa: B023
                **kept.model_dump(exclude={"thread"}),
            )


def is_someone_else(user: User, file: UserFile) -> bool:
    """Whether this name belongs to a user who has no thread or memory in common with the file."""
    if (owner := user.memories.owner()) is None:
        return False
    here: set[object] = {memory.id for memory in user.memories.store.history.everything(owner)}
    here |= {(record.thread_id, record.created_at) for record in user.threads()}
    filed: set[object] = {history.id for history in file.memories}
    filed |= {(kept.thread.thread_id, kept.created_at) for kept in file.threads}
    return not here & filed if here else user.account.can_sign_in()


def _refuse_own_graph(user: User) -> None:
    if user.graph_store:  # only the graph knows which namespaces a user's items belong in
        raise InputError("With a graph of your own, move a user's threads one by one.")


def _history(memories: list[Memory]) -> History:
    versions = [
        Version(
            namespace=memory.folder,
            key=memory.key,
            value=memory.value,
            action=memory.action,
            pinned=memory.pinned,
            saved_at=memory.updated_at,
            said_at=memory.said_at,
            **vars(memory.source),
        )
        for memory in memories
    ]
    last = memories[-1]
    return History(id=last.id, status=last.status, replaces=last.replaces, versions=versions)


def _versions(history: History, owner: Namespace) -> list[Memory]:
    memories: list[Memory] = []
    for number, version in enumerate(history.versions, 1):
        # Code can choose labels and keys that nobody could type.
        folder = filter(None, version.namespace.split("/"))
        if "." in version.namespace or "\0" in version.namespace + version.key:
            raise InputError(f"The store cannot take the namespace or key of {history.id}.")
        source = Source(version.author, version.thread_id, version.message_id, version.quote)
        origin = Origin.of(source, version.said_at or version.saved_at)
        if version.action not in ("added", "edited", "repeated"):  # these bring their own words
            same = [old.origin for old in memories if old.value == version.value]
            origin = next((o for o in same[::-1] if version.said_at in (None, o.said_at)), origin)
        memory = Memory(
            id=history.id,
            namespace=(*owner, *folder),
            key=version.key,
            value=None if version.value is None else clean_value(version.value),
            source=source,
            origin=origin,
            created_at=history.versions[0].saved_at,
            updated_at=max([version.saved_at, *(last.updated_at for last in memories[-1:])]),
            version=number,
            action=version.action,
            status=None,
            pinned=version.pinned,
            replaces=history.replaces,
        )
        memories.append(memory)
    return [*memories[:-1], replace(memories[-1], status=history.status)]
