from threadglass import CodeStep, Lesson

LESSON = Lesson(
    title="The store and its namespaces",
    idea="The store lies outside every thread. Each item has a namespace, a key and a value.",
    setup="""
        from langgraph.checkpoint.memory import InMemorySaver
        from langgraph.graph import START, MessagesState, StateGraph
        from langgraph.store.memory import InMemoryStore

        def remember(state, runtime):
            topic, _, fact = state["messages"][-1].text.split()
            namespace = ("facts", runtime.context["user_id"])
            runtime.store.put(namespace, "me", {topic: fact})

        store = InMemoryStore()
        builder = StateGraph(MessagesState).add_node(remember)
        builder.add_edge(START, "remember")
        graph = builder.compile(InMemorySaver(), store=store)

        def say(text, user, thread_id):
            config = {"configurable": {"thread_id": thread_id}}
            ask, who = {"messages": [text]}, {"user_id": user}
            graph.invoke(ask, config, context=who)
        """,
    steps=[
        CodeStep(
            question="Ann tells it two things, in two threads. What is stored for her?",
            code="""
                say("name is Ann", "ann", "one")
                say("city is Bern", "ann", "two")
                [i.value for i in store.search(("facts", "ann"))]
                """,
            choices=[
                "[{'name': 'Ann'}, {'city': 'Bern'}]",
                "[{'name': 'Ann', 'city': 'Bern'}]",
                "[{'city': 'Bern'}]",
                "[{'name': 'Ann'}]",
            ],
            usual="[{'city': 'Bern'}]",
            why="Both threads reached the same item. The store has no reducers: a `put` with the "
            "same key replaces the whole value.",
        ),
        CodeStep(
            question="Bob gets twelve items, each with a key of its own. How many does a search "
            "find?",
            code="""
                for n in range(12):
                    store.put(("facts", "bob"), f"key{n}", {"n": n})
                len(store.search(("facts", "bob")))
                """,
            choices=["1", "10", "12", "13"],
            usual="10",
            why="A search stops at ten unless you give it a `limit`, and does not say so. Many "
            "agents forget in this way.",
        ),
        CodeStep(
            question="A search names a namespace. In which of these does this one find items?",
            code="""
                store.put(("facts", "ann", "work"), "job", {"n": 1})
                store.put(("facts", "anna"), "job", {"n": 2})
                found = store.search(("facts", "ann"))
                ["/".join(item.namespace[1:]) for item in found]
                """,
            choices=[
                "['ann', 'ann/work']",
                "['ann']",
                "['ann', 'anna']",
                "['ann', 'ann/work', 'anna']",
            ],
            usual="['ann', 'ann/work']",
            why="It covers every namespace that starts with those whole labels. So a search of "
            '`("facts",)` would read every user\'s items.',
        ),
    ],
)
