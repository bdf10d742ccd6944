from threadglass import CodeStep, Lesson

LESSON = Lesson(
    title="Approvals",
    idea="Some steps should wait for a person. `interrupt` ends the run at a checkpoint, and "
    "`Command(resume=…)` takes it up again with the answer.",
    setup="""
        from typing import TypedDict

        from langgraph.checkpoint.memory import InMemorySaver
        from langgraph.graph import START, StateGraph
        from langgraph.types import Command, interrupt

        class State(TypedDict):
            mail: str

        log = []

        def send(state):
            log.append("draft")
            if interrupt(f"Send {state['mail']}?") == "yes":
                log.append(state["mail"])

        builder = StateGraph(State).add_node(send)
        builder.add_edge(START, "send")
        graph = builder.compile(InMemorySaver())
        config = {"configurable": {"thread_id": "one"}}
        """,
    steps=[
        CodeStep(
            question="Nobody answers. What does `invoke` do?",
            code="""
                result = graph.invoke({"mail": "A"}, config)
                print(result)
                list(result)
                """,
            choices=["It waits", "It raises an error", "['mail']", "['mail', '__interrupt__']"],
            usual="['mail', '__interrupt__']",
            why="It returns at once, with the question under `__interrupt__`. Nothing waits in "
            "the process, so with SQLite a pause survives a restart.",
        ),
        CodeStep(
            question="The person says yes. What is in the log?",
            code="""
                graph.invoke(Command(resume="yes"), config)
                log
                """,
            choices=["['draft', 'A']", "['draft', 'draft', 'A']", "['A']", "['draft']"],
            usual="['draft', 'draft', 'A']",
            why="The node ran again from its top, and this time `interrupt` returned the answer. "
            "Put nothing before it that must happen only once.",
        ),
        CodeStep(
            question="C arrives while B is waiting. Then B's question gets its yes. Which mails "
            "go out?",
            code="""
                log.clear()
                config = {"configurable": {"thread_id": "two"}}
                graph.invoke({"mail": "B"}, config)
                graph.invoke({"mail": "C"}, config)
                graph.invoke(Command(resume="yes"), config)
                [line for line in log if line != "draft"]
                """,
            choices=["['C']", "['B']", "['B', 'C']", "[]"],
            usual="['C']",
            why="New input dropped B's question, and the yes went to whatever was waiting. To be "
            "safe, resume with `{interrupt.id: answer}`.",
        ),
    ],
)
