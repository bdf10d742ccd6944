"""Errors in someone's own code, told with their file and line."""

import inspect
import re
import shlex
import sys
import sysconfig
import traceback
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from types import FrameType

from ... import APP_FOLDER
from ...errors import GraphError

# Import names that differ from the package's name in more than hyphens.
PACKAGES = {
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "dateutil": "python-dateutil",
    "dotenv": "python-dotenv",
    "PIL": "pillow",
    "sklearn": "scikit-learn",
    "tavily": "tavily-python",
    "yaml": "pyyaml",
}
_OURS = (APP_FOLDER / "agent", APP_FOLDER / "pages")
_LIBRARIES = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]


@cache
def is_own_file(file: str) -> bool:
    """Whether it is the user's, and not Python's, a library's or ours."""
    path = Path(file)
    is_ours = any(map(path.is_relative_to, (*_OURS, *_LIBRARIES)))
    return not (is_ours or file.startswith("<") or "site-packages" in path.parts)


def is_own_class(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)  # a notebook's has no file
    file = getattr(module, "__file__", None)
    return is_own_file(file) if file else kind.__module__ == "__main__" or module is None


def own_lines(frame: FrameType | None) -> list[str]:
    """The lines of the user's code that led to this frame, the innermost first."""
    frames = traceback.walk_stack(frame) if frame else ()
    places = ((each.f_code.co_filename, line) for each, line in frames)
    return [line_name(file, line) for file, line in places if is_own_file(file)]


def calling_line() -> str:
    """Empty if the user's code did not lead here."""
    return next(iter(own_lines(inspect.currentframe())), "")


def line_name(file: str, line: int | None) -> str:
    return f"{'/'.join(Path(file).parts[-2:])}, line {line}"


def own_places(error: BaseException) -> list[tuple[str, int | None]]:
    """The user's files and lines that it passed through, the innermost last."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    places = [place for place in places if is_own_file(place[0])]
    earlier = error.__cause__ or error.__context__  # a library may have wrapped it
    return places or (own_places(earlier) if earlier else [])


def graph_error(error: BaseException, doing: str) -> GraphError:
    if isinstance(error, GraphError):
        return error
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    where = "".join(f" at {line_name(*place)}" for place in own_places(error)[-1:])
    text = error.msg if isinstance(error, SyntaxError) else " ".join(str(error).split())
    cause = f"{type(error).__name__}: {text:.600}" if text else type(error).__name__
    if isinstance(error, ModuleNotFoundError) and error.name:
        cause = _missing(error.name, [Path(file) for file, _ in own_places(error)]) or cause
    return GraphError(f"{doing}{where}. {cause}")


def _missing(module: str, files: list[Path]) -> str | None:
    """None if it is more likely a slip. The advice must not lead to a stranger's package."""
    top = module.partition(".")[0]
    is_extra = module.startswith(("langgraph.checkpoint.", "google.", "azure."))
    nearby = {*(part for file in files for part in file.parts)}
    nearby |= {other.stem for file in files for other in file.parent.glob("*.py")}
    if not is_extra and (top != module or get_close_matches(top, nearby, cutoff=0.85)):
        return None
    name = module if is_extra else top
    package = PACKAGES.get(name, re.sub(r"[._]", "-", name))
    command = shlex.join([sys.executable, "-m", "pip", "install", package])
    return f"It needs the package {package}. Install it with: {command}"
