import gc
import os
import shutil
import sqlite3
from contextlib import ExitStack, closing

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings
from platformdirs import user_cache_path
from playwright.sync_api import sync_playwright

from threadglass import Workspace

from .support.app import launch_chromium
from .support.fake_ollama import FakeOllama
from .support.fake_weather import FakeWeather
from .support.postgres import Postgres
from .support.tab import Tab

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """The libraries stay for good, so no collection need walk them."""
    gc.freeze()
    gc.set_threshold(50_000)


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="The slowest tests too.")
    parser.addoption("--kills", type=int, default=5, help="Crashes for each kind of database.")


@pytest.fixture(scope="session")
def downloads():
    """Kept between runs, and apart from the app's own cache."""
    return user_cache_path("threadglass-tests", appauthor=False)


@pytest.fixture
def ollama():
    with FakeOllama() as server:
        yield server


@pytest.fixture
def weather():
    with FakeWeather() as server:
        yield server


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, ollama, weather):
    """Every setting is given, so no test can reach real data or a real service."""
    for name in list(os.environ):
        if name.startswith(("OLLAMA_", "THREADGLASS_")):
            monkeypatch.delenv(name)
    values = {
        "OLLAMA_BASE_URL": ollama.url,
        "OLLAMA_MODEL": "qwen3",
        "THREADGLASS_HOME": tmp_path / "home",
        "THREADGLASS_CACHE": tmp_path / "cache",
        "THREADGLASS_DATABASE": "sqlite",
        "THREADGLASS_CONTEXT": 8192,
        "THREADGLASS_OVERFLOW": "summarise",
        "THREADGLASS_TIMEOUT": 60,
        "THREADGLASS_EMBEDDER": "none",
        "THREADGLASS_GEOCODING_URL": f"{weather.url}/v1/search",
        "THREADGLASS_FORECAST_URL": f"{weather.url}/v1/forecast",
    }
    for name, value in values.items():
        monkeypatch.setenv(name, str(value))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def postgres(downloads):
    with Postgres(downloads) as server:
        yield server


@pytest.fixture
def database(request, home, monkeypatch):
    """Set by the marks in support/backends.py. From then on, the test's workspaces use it."""
    kind = request.param
    value = request.getfixturevalue("postgres").new_database() if kind == "postgres" else kind
    monkeypatch.setenv("THREADGLASS_DATABASE", value)
    return value


@pytest.fixture(scope="session")
def empty_home(tmp_path_factory):
    """Copying a new database is quicker than making one."""
    folder = tmp_path_factory.mktemp("empty") / "home"
    Workspace.open(home=folder, database="sqlite", embedder="none").close()
    return folder


@pytest.fixture
def open_workspace(request, home, empty_home):
    with ExitStack() as stack:

        def opener(**overrides):
            is_sqlite = os.environ["THREADGLASS_DATABASE"] == "sqlite"
            is_alone = not {"app", "serve"} & {*request.fixturenames}
            if (
                is_sqlite
                and is_alone
                and not (home.exists() or {"home", "database"} & {*overrides})
            ):
                shutil.copytree(empty_home, home)
            workspace = Workspace.open(**overrides)
            stack.callback(workspace.close, wait=False)
            return workspace

        yield opener


@pytest.fixture
def workspace(open_workspace):
    return open_workspace()


@pytest.fixture
def alice(workspace):
    return workspace.user("alice")


@pytest.fixture
def thread(alice):
    return alice.thread("user-session-1")


@pytest.fixture
def by_meaning(open_workspace, downloads):
    def opener():
        workspace = open_workspace(embedder="default", cache=downloads)
        with FileLock(downloads / "embedder.lock"):
            workspace.embedder.wait()
        assert workspace.embedder.problem is None
        return workspace

    return opener


@pytest.fixture
def tell(workspace, thread, ollama):
    """Sends a message that the model judges to hold these facts, or to be one, and waits."""

    def send(text, *facts, replacing=None):
        ollama.knows(*(facts or [text]), replacing=replacing)
        thread.send(text)
        workspace.wait()

    return send


@pytest.fixture
def sql(home):
    def run(statement, *values):
        with closing(sqlite3.connect(home / "threadglass.db")) as connection, connection:
            return connection.execute(statement, values).fetchall()

    return run


@pytest.fixture(scope="module")
def chromium():
    # Per module: while Playwright is up, its event loop is in the way of asyncio.run.
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def visit(chromium):
    """Opens an address in a new tab."""
    with ExitStack() as stack:

        def open_tab(app, address="/?user=alice&thread=a", *, script=None, beside=None):
            """`beside` is a tab of the same browser. `script` runs before the page's own."""
            size = {"width": 1280, "height": 900}
            context = (
                beside.page.context
                if beside
                else stack.enter_context(
                    chromium.new_context(
                        viewport=size, ignore_https_errors=True, reduced_motion="reduce"
                    )
                )
            )
            page = context.new_page()
            if script:
                page.add_init_script(script)
            # pytest shows this only for a test that failed.
            stack.callback(lambda: page.is_closed() or print(page.inner_text("body")))
            return Tab(page, app.url + address)

        yield open_tab
