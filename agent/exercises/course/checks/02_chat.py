from threadglass import Trial

LESSON = "reducers"
HINTS = [
    '`builder.add_node(chat)` adds a node called "chat". `builder.add_edge(A, B)` says that B runs '
    "after A.",
    '`model.invoke(state["messages"])` returns the reply, as a message.',
    'An update is a dict with the fields that change: `return {"messages": [reply]}`.',
]


def check_reply(trial: Trial) -> None:
    """The model's reply is added to the messages."""
    messages = trial.say(f"I like {trial.word()}")
    assert trial.replies, "The model was never called. Call `model.invoke` in the node."
    assert len(messages) > 1, "The model answered, but the node did not return its reply."
    assert messages[-1].type == "ai", (
        "The reply was stored as the user's message, as a bare string is. Return the whole reply."
    )
    assert messages[-1].text == trial.replies[-1].text, "The last message is not the model's reply."
    assert len(messages) == 2, f"One turn should make 2 messages, and it made {len(messages)}."


def check_history(trial: Trial) -> None:
    """The model is sent the whole conversation."""
    words = [trial.word() for _ in range(trial.random.randint(3, 5))]
    for word in words:
        trial.say(f"I like {word}")
    assert all(word in trial.prompt for word in words), (
        "Earlier messages were not in the prompt, so the model cannot know them. Send them all."
    )
