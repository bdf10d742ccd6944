from threadglass import CodeStep, Lesson

LESSON = Lesson(
    title="Resuming after a failure",
    idea="A checkpoint is saved after each node, so a failure costs only the node that was "
    "running. This graph pays, and then ships.",
    setup="""
        from typing import TypedDict

        from langgraph.checkpoint.memory import InMemorySaver
        from langgraph.graph import START, StateGraph

        class State(TypedDict):
            status: str

        done, outages = [], ["The van is away"]

        def pay(state):
            done.append("pay")
            return {"status": "paid"}

        def ship(state):
            done.append("pack")
            state["status"] = "packed"
            if outages:
                raise ConnectionError(outages.pop())
            return {"status": "shipped"}

        builder = StateGraph(State).add_sequence([pay, ship])
        builder.add_edge(START, "pay")
        graph = builder.compile(InMemorySaver())
        config = {"configurable": {"thread_id": "order"}}
        """,
    steps=[
        CodeStep(
            question="Shipping fails halfway. Which status is saved?",
            code="""
                try:
                    graph.invoke({"status": "new"}, config)
                except ConnectionError as error:
                    print("The run failed:", error)
                saved = graph.get_state(config)
                print("Next:", saved.next)
                saved.values["status"]
                """,
            choices=["new", "paid", "packed", "shipped"],
            usual="paid",
            why="`pay` had ended, and its checkpoint stays. Only what a node returns is saved, "
            "so the change that `ship` made to its own copy is lost.",
        ),
        CodeStep(
            question="We run the thread with `None` as its input. What has been done in all?",
            code="""
                graph.invoke(None, config)
                done
                """,
            choices=[
                "['pay', 'pack']",
                "['pay', 'pack', 'pay', 'pack']",
                "['pay', 'pack', 'pack']",
                "It fails",
            ],
            usual="['pay', 'pack', 'pack']",
            why="`None` means: go on from the checkpoint. That spares `pay`, but the failed node "
            "starts from its top, so it must be safe to repeat.",
        ),
        CodeStep(
            question="The order is shipped. We run it with `None` again, and then with `{}`. "
            "What is done?",
            code="""
                done.clear()
                graph.invoke(None, config)
                graph.invoke({}, config)
                done
                """,
            choices=["['pay', 'pack']", "[]", "['pack']", "['pay', 'pack', 'pay', 'pack']"],
            usual="['pay', 'pack']",
            why="With nothing next, `None` does nothing. Any input, even an empty one, starts "
            "the graph from its beginning. Retrying is not resuming.",
        ),
    ],
)
