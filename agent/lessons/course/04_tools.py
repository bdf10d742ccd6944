from threadglass import CodeStep, Lesson

LESSON = Lesson(
    title="Tools and the loop",
    idea="A model cannot run anything. It asks for a tool, the graph runs it, and the result "
    "goes back to the model as one more message.",
    setup='''
        from langchain_core.tools import tool
        from langgraph.checkpoint.memory import InMemorySaver
        from langgraph.graph import START, MessagesState, StateGraph
        from langgraph.prebuilt import ToolNode, tools_condition

        looked_up = []

        @tool
        def get_weather(place: str) -> str:
            """The weather in a city."""
            looked_up.append(place)
            return {"Oslo": "Snow", "Lima": "Mist"}[place]

        with_tools = model.bind_tools([get_weather])

        def agent(state):
            reply = with_tools.invoke(state["messages"])
            return {"messages": [reply]}
        ''',
    steps=[
        CodeStep(
            question="The model has the tool, and is asked. How many calls does it ask for, and "
            "how many are run?",
            code="""
                reply = with_tools.invoke("Weather in Oslo?")
                print(reply.tool_calls)
                len(reply.tool_calls), len(looked_up)
                """,
            choices=["(0, 0)", "(0, 1)", "(1, 0)", "(1, 1)"],
            usual="(1, 0)",
            why="`bind_tools` only describes the tool. The reply is a request to call it, and "
            "nothing has run.",
        ),
        CodeStep(
            question="A `ToolNode` runs such requests. Which messages does one question leave?",
            code="""
                builder = StateGraph(MessagesState).add_node(agent)
                builder.add_node("tools", ToolNode([get_weather]))
                builder.add_edge(START, "agent")
                builder.add_conditional_edges("agent", tools_condition)
                builder.add_edge("tools", "agent")
                graph = builder.compile(InMemorySaver())

                config = {"configurable": {"thread_id": "oslo"}}
                ask = {"messages": ["Weather in Oslo?"]}
                state = graph.invoke(ask, config)
                " ".join(m.type for m in state["messages"])
                """,
            choices=["human ai", "human tool ai", "human ai tool", "human ai tool ai"],
            usual="human ai tool ai",
            why="The model ran twice: once to ask, and once to read the result. "
            "`tools_condition` ends the run at the first reply with no tool call.",
        ),
        CodeStep(
            question="The tool knows no Paris, and raises an error. Which messages are saved?",
            code="""
                config = {"configurable": {"thread_id": "paris"}}
                ask = {"messages": ["Weather in Paris?"]}
                try:
                    graph.invoke(ask, config)
                except KeyError as error:
                    print("The run failed:", repr(error))
                state = graph.get_state(config).values
                " ".join(m.type for m in state["messages"])
                """,
            choices=["human ai", "human", "human ai tool", "human ai tool ai"],
            usual="human ai",
            why="The error ends the run, and leaves a call with no result. With `ToolNode(tools, "
            "handle_tool_errors=True)`, the model would read the error instead.",
        ),
    ],
)
