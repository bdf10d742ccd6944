from contextlib import ExitStack

import pytest

from ..support.app import App


@pytest.fixture
def serve(home):
    """Starts the app. Whatever a test does, the server's log must stay clean."""
    with ExitStack() as stack:

        def start(*arguments, **options):
            app = stack.enter_context(App(*arguments, forked=True, **options))
            stack.callback(lambda: _assert_clean(app.log))
            return app

        yield start


def _assert_clean(log):
    assert not any(word in log for word in ("Traceback", "Error", "Warning")), log


@pytest.fixture
def app(serve):
    return serve()
