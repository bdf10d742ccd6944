from threadglass.agent.isolation.trace import trace

from ..support.fake_ollama import call, text_of


def test_every_place_and_route_is_found_and_nobody_elses(open_workspace, ollama):
    workspace = open_workspace(context=2048)
    alice = workspace.user("alice")
    ollama.otherwise = lambda _: ["Fine."]
    workspace.user("bob").memories.add("Bob has been to Oslo")
    workspace.user("bob").thread("his").send("Oslo!")
    theirs = len(ollama.chats)
    for name in ("branched", "summarised", "tool"):
        alice.thread(name).configure(memory=False)

    alice.thread("branched").send("I flew to Oslo")
    alice.thread("branched").branches.edit(
        alice.thread("branched").messages()[0].id, "I stayed home"
    ).result()
    ollama.summary_scripts += [["So far."], ["They like OSLO."]]
    while not alice.thread("summarised").transcript(1).summary:
        alice.thread("summarised").send("word " * 300)
    ollama.will(call("get_weather", place="Oslo"))
    alice.thread("tool").send("Weather?")
    memory = alice.memories.add("My home is Oslo")
    alice.thread("recalling").send("Where is my home?")
    alice.memories.edit(memory.key, "My home is in Oslo, Norway")

    found = trace(alice, "oslo")
    assert sorted((p.kind, p.where) for p in found.places if p.kind != "Requests sent") == [
        ("Memory", "default/users/alice/memories · version 2"),
        ("Memory history", "default/users/alice/memories · version 1"),
        ("Reply", "tool · current branch"),
        ("Summary", "summarised · current branch"),
        ("Title", "branched"),
        ("Tool result", "tool · current branch"),
        ("Your message", "branched · another branch"),
    ]
    counted = sum(int(p.excerpt.split()[-1]) for p in found.places if p.kind == "Requests sent")
    assert (
        counted == sum("oslo" in text_of(request).lower() for request in ollama.chats[theirs:]) == 4
    )
    assert found.routes == {
        "branched": [],
        "summarised": ["its summary"],
        "tool": ["its own messages"],
        "recalling": ["long-term memory, which is shared by design"],
    }
    alice.memories.erase(memory.key)
    assert trace(alice, "Norway at").routes["recalling"] == []
    assert trace(alice, "my home is").places == []


def test_labels_hold_a_phrase_too_though_no_model_reads_them(alice, thread):
    thread.send("hello", metadata={"city": "Oslo"})
    thread.rename("About Oslo")
    thread.annotate({"oslo": 1})
    thread.timeline.tag(thread.record().head, "from oslo")
    alice.memories.add("cold", namespace="trips/oslo")
    found = trace(alice, "oslo")
    kinds = ["Metadata", "Metadata", "Namespace or key", "Tag", "Title"]
    assert (sorted(p.kind for p in found.places), found.routes) == (kinds, {thread.id: []})
