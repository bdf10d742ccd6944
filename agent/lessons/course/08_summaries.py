from threadglass import CodeStep, Lesson

LESSON = Lesson(
    title="Trimming and summaries",
    idea="A model reads only so many tokens. When a chat outgrows that, old messages are left "
    "out, or replaced by a summary.",
    setup="""
        from langchain_core.messages import RemoveMessage, trim_messages
        from langgraph.checkpoint.memory import InMemorySaver
        from langgraph.graph import START, MessagesState, StateGraph

        def chat(state):
            prompt = trim_messages(
                state["messages"],
                max_tokens=4,
                token_counter=len,  # each message counts as one
                start_on="human",
            )
            sent.append(len(prompt))
            return {"messages": [model.invoke(prompt)]}

        sent = []
        builder = StateGraph(MessagesState).add_node(chat)
        builder.add_edge(START, "chat")
        graph = builder.compile(InMemorySaver())
        config = {"configurable": {"thread_id": "one"}}
        """,
    steps=[
        CodeStep(
            question="There is room for four messages. How many is the model sent in each turn?",
            code="""
                for text in ["My name is Ann", "Thanks", "Who am I?"]:
                    graph.invoke({"messages": [text]}, config)
                sent
                """,
            choices=["[1, 2, 3]", "[1, 3, 4]", "[1, 3, 5]", "[1, 3, 3]"],
            usual="[1, 3, 3]",
            why="The last four would start with a reply whose question is cut, so `start_on` "
            "drops that too. The name has left the prompt.",
        ),
        CodeStep(
            question="The state still has all six. We set it to the last two. How many are "
            "there then?",
            code="""
                messages = graph.get_state(config).values["messages"]
                graph.update_state(config, {"messages": messages[-2:]})
                len(graph.get_state(config).values["messages"])
                """,
            choices=["6", "2", "4", "8"],
            usual="6",
            why="`add_messages` merges by id, so those two replaced themselves. A shorter list "
            "removes nothing.",
        ),
        CodeStep(
            question="The old ones become a summary. How long is the state, and its longest "
            "version in the history?",
            code="""
                ask = [*messages[:-2], "Summarise the chat"]
                summary = ("system", model.invoke(ask).text)
                gone = [RemoveMessage(id=m.id) for m in messages[:-2]]
                update = {"messages": [*gone, summary]}
                graph.update_state(config, update)

                history = graph.get_state_history(config)
                sizes = [len(s.values["messages"]) for s in history]
                sizes[0], max(sizes)
                """,
            choices=["(3, 3)", "(3, 6)", "(2, 6)", "(7, 7)"],
            usual="(3, 6)",
            why="`RemoveMessage` takes a message out of the newest state only. Earlier "
            "checkpoints still hold every word.",
        ),
    ],
)
