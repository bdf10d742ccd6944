from threadglass import CodeStep, Lesson

LESSON = Lesson(
    title="Checkpointers and restarts",
    idea="A model remembers nothing. It seems to, because a checkpointer saves the state, and "
    "the whole chat is sent again with each message.",
    setup="""
        import sqlite3

        from langgraph.checkpoint.memory import InMemorySaver
        from langgraph.checkpoint.sqlite import SqliteSaver
        from langgraph.graph import START, MessagesState, StateGraph

        def chat(state):
            reply = model.invoke(state["messages"])
            return {"messages": [reply]}

        builder = StateGraph(MessagesState).add_node(chat)
        builder.add_edge(START, "chat")
        config = {"configurable": {"thread_id": "one"}}
        """,
    steps=[
        CodeStep(
            question="Two turns with one thread_id, and no checkpointer. How many messages are "
            "in the state?",
            code="""
                graph = builder.compile()
                graph.invoke({"messages": ["I live in Bern"]}, config)
                state = graph.invoke({"messages": ["Thanks"]}, config)
                len(state["messages"])
                """,
            choices=["1", "2", "4", "It fails"],
            usual="2",
            why="Without a checkpointer, the thread_id is silently ignored. Each run starts "
            "empty, so only the last question and its reply are there.",
        ),
        CodeStep(
            question="Now with a checkpointer. How many checkpoints do two turns leave?",
            code="""
                graph = builder.compile(InMemorySaver())
                graph.invoke({"messages": ["I live in Bern"]}, config)
                graph.invoke({"messages": ["Thanks"]}, config)
                len(list(graph.get_state_history(config)))
                """,
            choices=["1", "2", "4", "6"],
            usual="6",
            why="Three for each turn: as the input arrives, once it is in the state, and after "
            "the node. `InMemorySaver` keeps them only until the process ends.",
        ),
        CodeStep(
            question="Each turn gets a new connection and a new graph, as after a restart. How "
            "many messages now?",
            code="""
                config = {"configurable": {"thread_id": "on-disk"}}
                for text in ["I live in Bern", "Where do I live?"]:
                    file = sqlite3.connect(
                        folder / "chats.db", check_same_thread=False
                    )
                    graph = builder.compile(SqliteSaver(file))
                    state = graph.invoke({"messages": [text]}, config)
                len(state["messages"])
                """,
            choices=["2", "3", "4", "6"],
            usual="4",
            why="A graph holds nothing itself. The thread_id finds the last checkpoint in the "
            "file, and the chat goes on from there.",
        ),
    ],
)
