from threadglass import CodeStep, Lesson

LESSON = Lesson(
    title="State and reducers",
    idea="A graph passes one state from node to node. A node returns an update, and each field's "
    "reducer decides what the update does to it.",
    setup="""
        import operator
        from typing import Annotated, TypedDict

        from langchain_core.messages import HumanMessage
        from langgraph.checkpoint.memory import InMemorySaver
        from langgraph.graph import START, StateGraph, add_messages

        class State(TypedDict):
            plain: list
            added: Annotated[list, operator.add]  # a reducer

        def run(node, thread_id):
            builder = StateGraph(State).add_node("node", node)
            builder.add_edge(START, "node")
            graph = builder.compile(saver)
            config = {"configurable": {"thread_id": thread_id}}
            start = {"plain": ["a"], "added": ["a"]}
            return graph.invoke(start, config)

        saver = InMemorySaver()
        """,
    steps=[
        CodeStep(
            question="Both lists start as `['a']`. What is in them after the node?",
            code="""
                def greet(state):
                    return {"plain": ["b"], "added": ["b"]}

                state = run(greet, "greet")
                state["plain"], state["added"]
                """,
            choices=[
                "(['b'], ['b'])",
                "(['a', 'b'], ['a', 'b'])",
                "(['b'], ['a', 'b'])",
                "(['a'], ['a', 'b'])",
            ],
            usual="(['b'], ['a', 'b'])",
            why="With no reducer, an update replaces the field. With one, the new value is "
            "`operator.add(old, update)`.",
        ),
        CodeStep(
            question="This node returns the old list with one more word. What is in the state?",
            code="""
                def extend(state):
                    return {"added": state["added"] + ["b"]}

                run(extend, "extend")["added"]
                """,
            choices=["['a', 'b']", "['a', 'a', 'b']", "['a', 'b', 'b']", "['b']"],
            usual="['a', 'a', 'b']",
            why="The reducer added the whole update to the old list. With a reducer, return only "
            "what is new.",
        ),
        CodeStep(
            question="Chats use the reducer `add_messages`. What does it make of these?",
            code="""
                old = [
                    HumanMessage("tea", id="1"),
                    HumanMessage("cake", id="2"),
                ]
                update = [HumanMessage("coffee", id="1")]
                [m.text for m in add_messages(old, update)]
                """,
            choices=[
                "['coffee', 'cake']",
                "['tea', 'cake', 'coffee']",
                "['cake', 'coffee']",
                "['coffee']",
            ],
            usual="['coffee', 'cake']",
            why="It appends a message with a new id, and replaces one whose id it knows, where "
            "it stands. That is how a chat is edited.",
        ),
    ],
)
