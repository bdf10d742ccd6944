import httpx
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from ..support.app import App
from ..support.fake_ollama import Gate

LITERAL = (
    "2*3*4 and 2**10 cost $5 or $10, ~3 to ~4 -> a -- b >= c :tada: :red[x] :material/home: "
    "at 10:30:45 a:b[c] <b>x</b>"
)


def test_text_stays_text_and_nothing_remote_is_loaded(serve, visit, ollama, weather, alice):
    plain_streamlit = ["-m", "streamlit", "run", "streamlit_app.py", "--server.port"]
    app = serve(command=plain_streamlit)
    image = f"![leak]({weather.url}/pixel.png)"
    tab = visit(app, "/?user=alice&thread=**a**:tada:")
    ollama.will(
        f"{LITERAL} where $x^2$ and \\(y\\) are **bold**.\n\n\\[ a^2 \\]\n\n",
        f"{image} ![ref][r]\n\n[r]: {weather.url}/ref.png\n\n",
        "| a | b |\n| :-- | --: |\n| 1 | `2*3 $x` |\n\n",
        f"```mermaid\nflowchart\nA@{{ img: '{weather.url}/m.png' }}\n```\n\n",
        "```python\nx = 2*3*4 # $5\n```\n\nEnd ",
        gate := Gate(),
    )
    tab.send(typed := f"{image} # *{LITERAL}*\n  indented")
    reply = tab.messages.last
    for finish in (gate.set, tab.idle):  # while it streams, and once it is stored
        expect(reply).to_contain_text("End")
        expect(reply).to_contain_text(LITERAL)
        expect(reply.locator(".katex")).to_have_count(3)
        expect(reply.locator("strong")).to_have_text("bold")
        expect(reply.locator("td code")).to_have_text("2*3 $x")
        expect(reply.locator("pre").last).to_have_text("x = 2*3*4 # $5")
        finish()
        tab.idle()
    assert tab.messages.first.inner_text() == typed
    expect(tab.sidebar).to_contain_text("**a**:tada:")
    expect(tab.sidebar).to_contain_text("![leak](http")

    alice.memories.add(f"{LITERAL} {image}")
    tab.ask("What about 10:30:45?")
    tab.page.get_by_text("Given 1 memory").click()
    expect(tab.messages.last).to_contain_text(f"{LITERAL} {image}")
    tab.go("Memory")
    tab.shows(f"{LITERAL} {image}")
    assert [url for url in tab.requests if not url.startswith((app.url, "data:", "blob:"))] == []
    assert tab.errors == []

    # The policy is a second line of defence, for an image that got past the escaping.
    tab.page.evaluate("url => { new Image().src = url }", f"{weather.url}/pixel.png")
    tab.page.wait_for_timeout(300)
    assert "Content Security Policy" in tab.errors[0]


def test_only_this_computers_own_pages_are_served(app, weather):
    with httpx.Client(trust_env=False) as client:
        assert (
            "img-src 'self'" in client.get(f"{app.url}/memory").headers["Content-Security-Policy"]
        )
        assert client.get(app.url, headers={"Host": "rebound.example"}).status_code == 403
        assert "proxy" in client.get(app.url, headers={"X-Forwarded-Host": "a.example"}).text
    assert {listener.ip for listener in app.listeners()} == {"127.0.0.1"}
    stream = f"ws://127.0.0.1:{app.port}/_stcore/stream"
    with connect(stream, origin=app.url, proxy=None) as connection:
        assert connection.response.status_code == 101
    with pytest.raises(InvalidStatus), connect(stream, origin=weather.url, proxy=None):
        pass


def test_a_bad_setting_is_named_on_the_page(visit):
    command = ["-m", "streamlit", "run", "streamlit_app.py", "--server.port"]
    with App(command=command, environment={"THREADGLASS_CONTEXT": "lots"}) as app:
        tab = visit(app)
        tab.shows("The setting THREADGLASS_CONTEXT is not valid")
        tab.lacks("Traceback")
