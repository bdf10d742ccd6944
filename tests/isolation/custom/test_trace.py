from langchain_ollama import ChatOllama

from threadglass.agent.isolation.custom.trace import trace_graph

from . import twins
from .twins import owner_stamped_but_not_filtered


def test_a_phrase_is_traced_through_state_requests_and_the_store(
    open_workspace, ollama, monkeypatch
):
    real = ChatOllama(model="qwen3", base_url=ollama.url)
    monkeypatch.setattr(twins.answer, "__defaults__", ("", real))
    for is_sound in (True, False):
        graph = owner_stamped_but_not_filtered(is_sound).compile(name=f"sound {is_sound}")
        workspace = open_workspace(graph=graph)
        alice, bob = workspace.user("alice"), workspace.user("bob")
        alice.thread("first").send("I keep Bees")
        alice.thread("second").send("Hello")
        bob.thread("his").send("Hello")

        hers = trace_graph(alice, "bees")
        assert {place.kind for place in hers.places} == {
            "Store item",
            "State",
            "Title",
            "Requests sent",
        }
        assert hers.routes == {
            "first": ["its own state", "the store, in notes"],
            "second": ["the store, in notes"],
        }
        his = trace_graph(bob, "bees")
        leaked = ["Store item of someone else's", "Requests sent"]
        assert [place.kind for place in his.places] == ([] if is_sound else leaked)
        assert not any("Bees" in p.excerpt for p in trace_graph(bob, "bees", only_own=True).places)
