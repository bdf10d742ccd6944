from threadglass import CodeStep, Lesson

LESSON = Lesson(
    title="Finding a leak",
    idea="This graph has a bug. To find one, plant a marker that nobody could guess, ask as "
    "someone else, and look for it in what a model would be sent.",
    setup="""
        from langgraph.checkpoint.memory import InMemorySaver
        from langgraph.graph import START, MessagesState, StateGraph
        from langgraph.store.memory import InMemoryStore

        def recall(state, runtime, found=[]):
            user = runtime.context["user_id"]
            found += runtime.store.search(("facts", user))
            facts = " ".join(i.value["text"] for i in found)
            return {"messages": [("system", facts)]}

        store = InMemoryStore()
        builder = StateGraph(MessagesState).add_node(recall)
        builder.add_edge(START, "recall")
        graph = builder.compile(InMemorySaver(), store=store)

        def gets_marker(user, thread_id):
            config = {"configurable": {"thread_id": thread_id}}
            ask, who = {"messages": ["Hi"]}, {"user_id": user}
            state = graph.invoke(ask, config, context=who)
            return "zq7k" in str(state["messages"])
        """,
    steps=[
        CodeStep(
            question="A marker is saved for Ann. Bob asks, and then Ann. Who gets it?",
            code="""
                secret = {"text": "My locker code is zq7k"}
                store.put(("facts", "ann"), "code", secret)
                [u for u in ["bob", "ann"] if gets_marker(u, u)]
                """,
            choices=["[]", "['ann']", "['bob']", "['bob', 'ann']"],
            usual="['ann']",
            why="The obvious test passes, since each user searches their own namespace. That "
            "proves less than it seems to.",
        ),
        CodeStep(
            question="Two more runs: Bob in his thread, and Cy in a new one. Who gets it?",
            code="""
                [u for u in ["bob", "cy"] if gets_marker(u, u)]
                """,
            choices=["['bob', 'cy']", "[]", "['bob']", "['cy']"],
            usual="['bob', 'cy']",
            why="Python makes the default `found=[]` once, so all runs share it. The leak began "
            "when Ann asked: the order of a test matters.",
        ),
        CodeStep(
            question="The bug is mended. Bob asks in his thread, and Dee in a new one. Who gets "
            "it?",
            code="""
                def mended(state, runtime):
                    return recall(state, runtime, found=[])

                builder = StateGraph(MessagesState).add_node(mended)
                builder.add_edge(START, "mended")
                graph = builder.compile(graph.checkpointer, store=store)
                [u for u in ["bob", "dee"] if gets_marker(u, u)]
                """,
            choices=["[]", "['bob']", "['dee']", "['bob', 'dee']"],
            usual="['bob']",
            why="What leaked is now in Bob's checkpoints, and mending the code does not take it "
            "out. The Lab's check tries such orders for you.",
        ),
    ],
)
