from ..support.fake_api import FakeApi
from ..support.http import free_port


def test_a_remote_model_is_marked_and_never_chosen_unasked(serve, visit):
    with FakeApi() as api:
        # 127.1 is this computer too, but only to the system's resolver.
        settings = {"THREADGLASS_API_URL": api.url.replace("127.0.0.1", "127.1")}
        settings |= {"OLLAMA_BASE_URL": f"http://127.0.0.1:{free_port()}", "NO_PROXY": "*"}
        tab = visit(serve(environment=settings | {"THREADGLASS_API_KEY": "sk-marzipan"}))
        tab.shows("You are talking to the practice model")
        tab.choose("Model", "api:Big/Model (remote)")
        tab.shows("Your messages and memories are sent to 127.1")
        tab.ask("hello")
        tab.chat_is("hello", "Heard: hello")
        tab.turn_menu(0, "What the model saw")
        tab.idle()
        assert "marzipan" not in tab.page.content()
