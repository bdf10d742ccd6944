"""Another LangGraph app, which writes a database of its own with LangGraph's own checkpointer."""

import sqlite3
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Annotated, TypedDict

from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import add_messages
from langgraph.store.postgres import PostgresStore
from langgraph.store.sqlite import SqliteStore

from .graphs import chain, shout

MADE = []


@dataclass
class Ticket:
    number: int

    def __post_init__(self):
        MADE.append(self.number)


class State(TypedDict):
    messages: Annotated[list, add_messages]
    ticket: Ticket


def file_it(state, config, store):
    if store:
        thread_id = config["configurable"]["thread_id"]
        store.put(("notes", str(thread_id)), "last", {"text": state["messages"][-1].text})
    return {"ticket": Ticket(len(state["messages"]))}


builder = chain(file_it, ("inner", chain(shout).compile()), state=State)


@contextmanager
def other_app(target):
    """Gives a function that chats in one of its threads."""
    if str(target).startswith("postgres"):
        opening = PostgresSaver.from_conn_string(target)
        storing = PostgresStore.from_conn_string(target)
    else:
        opening = SqliteSaver.from_conn_string(str(target))
        storing = SqliteStore.from_conn_string(str(target))
    with opening as saver, storing as store:
        saver.setup()
        store.setup()
        graph = builder.compile(saver, store=store)
        yield lambda thread_id, text: graph.invoke(
            {"messages": [("user", text)]}, {"configurable": {"thread_id": thread_id}}
        )


def change(file, statement, *values):
    with closing(sqlite3.connect(file)) as db, db:
        db.execute(statement, values)
