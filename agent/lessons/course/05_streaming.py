from threadglass import CodeStep, Lesson

LESSON = Lesson(
    title="Streaming modes",
    idea="One run can be watched in several ways. This graph answers, and then quietly thinks of "
    "a title.",
    setup="""
        from langgraph.checkpoint.memory import InMemorySaver
        from langgraph.graph import START, MessagesState, StateGraph

        class State(MessagesState):
            title: str

        def answer(state):
            reply = model.invoke(state["messages"])
            return {"messages": [reply]}

        def title(state):
            ask = [*state["messages"], "Summarise the chat"]
            return {"title": model.invoke(ask).text}

        builder = StateGraph(State).add_edge(START, "answer")
        builder.add_sequence([answer, title])
        graph = builder.compile(InMemorySaver())
        ask = {"messages": ["I live in Bern"]}
        """,
    steps=[
        CodeStep(
            question="The mode `updates`. Which keys does each event have?",
            code="""
                config = {"configurable": {"thread_id": "updates"}}
                run = graph.stream(ask, config, stream_mode="updates")
                [list(event) for event in run]
                """,
            choices=[
                "[['answer'], ['title']]",
                "[['messages'], ['title']]",
                "[['answer', 'title']]",
                "[['messages'], ['messages', 'title']]",
            ],
            usual="[['answer'], ['title']]",
            why="There is one event for each node that ran. Its key is the node's name, and its "
            "value is what that node returned.",
        ),
        CodeStep(
            question="The mode `values`. How many messages does each event hold?",
            code="""
                config = {"configurable": {"thread_id": "values"}}
                run = graph.stream(ask, config, stream_mode="values")
                [len(event["messages"]) for event in run]
                """,
            choices=["[2]", "[1, 0]", "[2, 2]", "[1, 2, 2]"],
            usual="[1, 2, 2]",
            why="Each event is the whole state. The first comes before any node has run, with "
            "only the input in it.",
        ),
        CodeStep(
            question="The mode `messages` gives tokens. Both nodes call `invoke`, not `stream`. "
            "Whose tokens come?",
            code="""
                config = {"configurable": {"thread_id": "messages"}}
                nodes = set()
                for token, about in graph.stream(
                    ask, config, stream_mode="messages"
                ):
                    nodes.add(about["langgraph_node"])
                sorted(nodes)
                """,
            choices=["[]", "['answer']", "['answer', 'title']", "['title']"],
            usual="['answer', 'title']",
            why="LangGraph makes every model in the graph stream, even one whose words never "
            "become a message. A page has to filter by node.",
        ),
    ],
)
