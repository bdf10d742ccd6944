from threadglass import CodeStep, Lesson

LESSON = Lesson(
    title="Time travel",
    idea="Every checkpoint stays. Running from an old one starts a branch, so a thread is really "
    "a tree.",
    setup="""
        import operator
        from typing import Annotated, TypedDict

        from langgraph.checkpoint.memory import InMemorySaver
        from langgraph.graph import START, StateGraph
        from langgraph.store.memory import InMemoryStore

        class State(TypedDict):
            cart: Annotated[list, operator.add]

        def note(state, runtime):
            item = state["cart"][-1]
            runtime.store.put(("seen",), item, {"seen": True})

        store = InMemoryStore()
        builder = StateGraph(State).add_node(note)
        builder.add_edge(START, "note")
        graph = builder.compile(InMemorySaver(), store=store)
        config = {"configurable": {"thread_id": "shop"}}
        """,
    steps=[
        CodeStep(
            question="We go back to after the tea, and add jam. What does the thread hold now?",
            code="""
                graph.invoke({"cart": ["tea"]}, config)
                graph.invoke({"cart": ["egg"]}, config)

                history = list(graph.get_state_history(config))
                after_tea = history[3].config  # the newest is first
                graph.invoke({"cart": ["jam"]}, after_tea)
                graph.get_state(config).values["cart"]
                """,
            choices=["['tea', 'egg']", "['tea', 'jam']", "['tea', 'egg', 'jam']", "['jam']"],
            usual="['tea', 'jam']",
            why="A thread_id alone means its newest checkpoint, and that is on the new branch. "
            "The branch with the egg is still there.",
        ),
        CodeStep(
            question="We edit the end of the old branch. What does the thread hold now?",
            code="""
                after_egg = history[0].config
                graph.update_state(after_egg, {"cart": ["ham"]})
                graph.get_state(config).values["cart"]
                """,
            choices=["['ham']", "['tea', 'jam']", "['tea', 'egg', 'ham']", "['tea', 'jam', 'ham']"],
            usual="['tea', 'egg', 'ham']",
            why="`update_state` goes through the reducer, and changes no old checkpoint. It adds "
            "one, which is then the newest.",
        ),
        CodeStep(
            question="We go back to after the tea again, and add oil. What is in the store?",
            code="""
                graph.invoke({"cart": ["oil"]}, after_tea)
                [item.key for item in store.search(("seen",))]
                """,
            choices=[
                "['tea', 'oil']",
                "['tea', 'egg', 'ham', 'oil']",
                "['tea', 'egg', 'jam', 'ham', 'oil']",
                "['tea', 'egg', 'jam', 'oil']",
            ],
            usual="['tea', 'egg', 'jam', 'oil']",
            why="The store is in no checkpoint, so it keeps what every branch wrote. The ham is "
            "missing because an edit runs no node.",
        ),
    ],
)
