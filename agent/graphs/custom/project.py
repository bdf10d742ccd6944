"""Finds the graphs that a target names, imports them, and notices when their files are saved."""

import importlib
import importlib.util
import io
import os
import re
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

from dotenv import dotenv_values
from langgraph.graph import StateGraph
from langgraph.pregel import Pregel
from pydantic import BaseModel, Field, ValidationError

from ... import APP_FOLDER, free_folder_names
from ...errors import GraphError
from ...text.read_file import read_text
from .explain import graph_error, is_own_file, own_places

CONFIG = "langgraph.json"
FORMS = "Name it as module:name, path/file.py:name, or a langgraph.json or its folder."
_importing = threading.RLock()


class _Entry(BaseModel):
    path: str


class _Config(BaseModel):
    graphs: dict[str, str | _Entry] = Field(min_length=1)
    dependencies: list[str] = []
    env: str | dict[str, Any] = {}
    store: dict[str, Any] | None = None


class Project:
    """The user's code. Python has one table of modules, so one project is imported at a time."""

    _imported: "Project | None" = None

    def __init__(self, folder: Path, graphs: dict[str, str], config: Path | None = None) -> None:
        self.folder, self.graphs, self._config_file = folder, graphs, config
        self.index: dict[str, Any] | None = None
        self.version = 0  # grows when one of its files is saved
        self._paths, self._environment = [folder], dict[str, str]()
        self._others: set[str] = set()  # the modules that were there before ours
        self._files: dict[str, int] = {}  # with the time that each was saved
        self._added: set[str] = set()  # to sys.path
        self._is_stale, self._noticing = False, threading.Lock()
        self._read_config()

    def enter_folder(self) -> None:
        """As `langgraph dev` does, so that the graph finds its own files."""
        if self._config_file:
            os.chdir(self.folder)

    def target(self, name: str) -> str:
        """What `--graph` would be given for it, in this project's folder."""
        return f"{self._config_file}:{name}" if self._config_file else self.graphs[name]

    def key(self, name: str) -> str:
        """Names the graph's data folder. It changes if the graph is moved."""
        source, attribute = _split(self.graphs[name])
        file = (self.folder / source).resolve()
        return key_for(
            f"{file.stem if _is_file(source) else source} {attribute}", (str(file), attribute)
        )

    def load(self, spec: str) -> Any:
        """What `file.py:name` or `module:name` names. After a failure, the old modules stay."""
        with _importing:
            self._make_current()
            version, old = self.version, self._forget_modules() if self._is_stale else {}
            try:
                self._read_config()
                os.environ.update(self._environment)
                found = self._import(*_split(spec))
            except BaseException as error:
                self._watch(file for file, _ in own_places(error))
                if old:
                    self._forget_modules()
                    sys.modules.update(old)
                raise graph_error(error, "The graph cannot be loaded") from error
            self._is_stale = self.version != version  # saved again meanwhile
            self._watch(())
            return found

    def mark_stale(self) -> None:
        """The next load imports the files again, so their variables start afresh."""
        self._is_stale = True

    def notice_changes(self) -> int:
        """It never waits for an import, which may be slow."""
        with self._noticing:
            changed = [file for file, time in [*self._files.items()] if _saved_at(file) != time]
            for file in changed:
                self._files[file] = _saved_at(file)
                if file.endswith(".py"):  # Python's own cache misses two saves in one second
                    with suppress(OSError):
                        Path(importlib.util.cache_from_source(file)).unlink()
            if changed:
                self.version, self._is_stale = self.version + 1, True
            return self.version

    def _read_config(self) -> None:
        if (file := self._config_file) is None:
            return
        self._files.setdefault(str(file), _saved_at(str(file)))
        try:
            config = _Config.model_validate_json(read_text(file.name, file.read_bytes()))
        except ValidationError as error:
            fault = error.errors()[0]
            place = "".join(f" at `{part}`" for part in fault["loc"][:1])
            raise GraphError(f"{file} is not valid{place}: {fault['msg']}.") from None
        # A graph that was removed from the list may still be open on a page.
        self.graphs |= {k: v if isinstance(v, str) else v.path for k, v in config.graphs.items()}
        self.index = (config.store or {}).get("index")
        local = [(self.folder / name).resolve() for name in (".", *config.dependencies)]
        self._paths = [p for folder in local for p in (folder / "src", folder) if p.is_dir()]
        values = config.env
        if isinstance(values, str):
            self._files.setdefault(env := str(self.folder / values), _saved_at(env))
            text = read_text(values, Path(env).read_bytes()) if Path(env).is_file() else ""
            values = dotenv_values(stream=io.StringIO(text))
        is_ours = re.compile("THREADGLASS_|STREAMLIT_").match
        self._environment = {k: str(v) for k, v in values.items() if v and not is_ours(k)}

    def _make_current(self) -> None:
        if (previous := Project._imported) is not self:
            if previous:
                previous.leave()
            Project._imported, self._others = self, set(sys.modules)

    def leave(self) -> None:
        self._forget_modules()
        sys.path[:] = [entry for entry in sys.path if entry not in self._added]

    def _import(self, source: str, attribute: str) -> Any:
        importlib.invalidate_caches()
        for folder in reversed(self._paths):
            self._add_path(folder)
        if _is_file(source):
            module = self._import_file((self.folder / source).resolve())
        else:
            module = self._import_module(source)
        names = vars(module)
        graphs = [name for name, value in names.items() if isinstance(value, Pregel | StateGraph)]
        if not hasattr(module, attribute := attribute or ["graph", *graphs][-1]):
            hint = f" Its graphs are: {', '.join(graphs)}." if graphs else ""
            raise GraphError(f"{Path(source).name} has nothing called {attribute}.{hint}")
        return getattr(module, attribute)

    def _import_module(self, name: str) -> ModuleType:
        if name == "agent.isolation.examples":  # any other module under `agent` is the user's
            return importlib.import_module(f"threadglass.{name}")
        try:
            return importlib.import_module(name)
        except ModuleNotFoundError as error:
            if own_places(error) or not f"{name}.".startswith(f"{error.name}."):
                raise
            raise GraphError(f"There is no module {name} in {self.folder}. {FORMS}") from None

    def _import_file(self, file: Path) -> ModuleType:
        self._watch([str(file)])
        if not file.is_file():
            raise GraphError(f"There is no file {file}.")
        # In a package it is imported by its full name, so that its relative imports work.
        root = next(folder for folder in file.parents if not (folder / "__init__.py").exists())
        dots = re.findall(rb"(?m)^\s*from (\.+)", file.read_bytes())
        root = min(root, file.parents[min(max(map(len, dots), default=0), len(file.parents) - 1)])
        self._add_path(root)
        name = ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
        if root != file.parent:
            for folder in file.parents[: file.parents.index(root)]:
                self._add_path(folder, last=True)  # for `import tools`, as when it is run there
            return importlib.import_module(name)
        if name in sys.modules and getattr(sys.modules[name], "__file__", None) != str(file):
            name = f"{name}_graph"  # a file called email.py, say
        if name not in sys.modules:
            spec: Any = importlib.util.spec_from_file_location(name, file)
            sys.modules[name] = module = importlib.util.module_from_spec(spec)
            try:
                spec.loader.exec_module(module)
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]

    def _add_path(self, folder: Path, last: bool = False) -> None:
        if folder == APP_FOLDER:  # its `agent` is ours
            last = True
        elif any(folder.glob("agent")) or any(folder.glob("agent.py")):
            free_folder_names()
            self._others &= sys.modules.keys()
        if str(folder) not in sys.path:
            sys.path.insert(len(sys.path) if last else 0, str(folder))
            self._added.add(str(folder))

    def _modules(self) -> dict[str, ModuleType]:
        """Those of the user's files that were imported for this project."""
        new = {name: module for name, module in [*sys.modules.items()] if name not in self._others}
        self._others |= {name for name, module in new.items() if not _is_own(module)}
        return {name: module for name, module in new.items() if name not in self._others}

    def _forget_modules(self) -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in self._modules()}

    def _watch(self, more: Iterable[str]) -> None:
        files = [vars(module).get("__file__") for module in self._modules().values()]
        for file in filter(None, (*files, *more)):
            self._files.setdefault(file, _saved_at(file))


def find_project(target: str) -> tuple[Project, str]:
    """The project, and the name of the graph that the target picks: by default the first."""
    source, name = _split(target.strip())
    path = Path(source).expanduser()
    # `agent:graph` names a module, although there is a folder called agent.
    if path.suffix == ".json" or (path / CONFIG).is_file():
        file = (path if path.suffix == ".json" else path / CONFIG).resolve()
        if not file.is_file():
            raise GraphError(f"There is no file {file}.")
        project = _project(file.parent, file, "")
        if name and name not in project.graphs:
            raise GraphError(f"{file} lists {', '.join(project.graphs)}, and no {name}.")
        return project, name or next(iter(project.graphs))
    if _is_file(source):
        if not path.is_file():
            raise GraphError(f"There is no file {path}. {FORMS}")
        project = _project(Path.cwd(), None, f"{path.resolve()}:{name}")
    elif name and all(map(str.isidentifier, source.split("."))):
        project = _project(Path.cwd(), None, f"{source}:{name}")
    else:
        raise GraphError(f"{target} is not a graph. {FORMS}")
    return project, next(iter(project.graphs))


def key_for(label: str, identity: object) -> str:
    stem = re.sub(r"[^a-z0-9]+", "_", label.lower()).strip("_")[:30]
    return f"{stem}_{sha256(ascii(identity).encode()).hexdigest()[:10]}"


@cache
def _project(folder: Path, config: Path | None, spec: str) -> Project:
    source, name = _split(spec)
    label = Path(source).stem if _is_file(source) else source
    return Project(folder, {} if config else {f"{label}:{name}".rstrip(":"): spec}, config)


def _split(spec: str) -> tuple[str, str]:
    """A Windows path has a colon too."""
    source, _, name = spec.rpartition(":")
    return (source, name) if source and not re.search(r"[\\/]", name) else (spec, "")


def _is_file(source: str) -> bool:
    return source.endswith(".py") or bool(re.search(r"[\\/]", source))


def _is_own(module: ModuleType) -> bool:
    about = getattr(module, "__dict__", {})
    places = [about["__file__"]] if about.get("__file__") else [*about.get("__path__", ())][:1]
    return bool(places) and is_own_file(str(places[0]))


def _saved_at(file: str) -> int:
    with suppress(OSError):
        return Path(file).stat().st_mtime_ns
    return 0
