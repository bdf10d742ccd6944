from threadglass import CodeStep, Lesson

LESSON = Lesson(
    title="Thread isolation",
    idea="A thread is the name under which checkpoints are saved. That name is all that keeps "
    "two chats apart.",
    setup='''
        from langgraph.checkpoint.memory import InMemorySaver
        from langgraph.graph import START, MessagesState, StateGraph

        def chat(state):
            reply = model.invoke(state["messages"])
            return {"messages": [reply]}

        builder = StateGraph(MessagesState).add_node(chat)
        builder.add_edge(START, "chat")
        graph = builder.compile(InMemorySaver())

        def say(text, **ids):
            """Returns what users have said in the thread."""
            config = {"configurable": ids}
            state = graph.invoke({"messages": [text]}, config)
            return [m.text for m in state["messages"][::2]]
        ''',
    steps=[
        CodeStep(
            question="Ann writes in two threads, and Bob in one. What does Bob's run see?",
            code="""
                say("red", user_id="ann", thread_id="work")
                say("blue", user_id="ann", thread_id="home")
                say("green", user_id="bob", thread_id="work")
                """,
            choices=["['green']", "['red', 'green']", "['red', 'blue', 'green']", "It is refused"],
            usual="['red', 'green']",
            why="The checkpointer knows nothing of users, and ignores `user_id`. Whoever names a "
            "thread gets it, so an app must check who owns it.",
        ),
        CodeStep(
            question="Three thread_ids that look alike. What does the last run see?",
            code="""
                say("red", thread_id=7)
                say("blue", thread_id="07")
                say("green", thread_id="7")
                """,
            choices=[
                "['red', 'green']",
                "['green']",
                "['blue', 'green']",
                "['red', 'blue', 'green']",
            ],
            usual="['red', 'green']",
            why='LangGraph turns each thread_id into text, so `7` and `"7"` are one thread. '
            "Texts are then compared letter for letter.",
        ),
        CodeStep(
            question="So we put the user into the thread_id. What does the last run see?",
            code="""
                def say_as(user, chat, text):
                    return say(text, thread_id=f"{user}-{chat}")

                say_as("ann", "lee", "red")
                say_as("ann", "lee-1", "blue")
                say_as("ann-lee", "1", "green")
                """,
            choices=[
                "['green']",
                "['red', 'green']",
                "['red', 'blue', 'green']",
                "['blue', 'green']",
            ],
            usual="['blue', 'green']",
            why="Two users made the same text, `ann-lee-1`. Use a random id for each thread, and "
            "keep its owner in a table of your own.",
        ),
    ],
)
