"""What one side of the two chats shows: for the built-in agent, and for a graph of your own."""

import streamlit as st

from threadglass import Approval
from threadglass.agent.messages.chat import replies_in, split_turns

from ..common import PageContext
from ..graph.forms import draw_interrupts
from ..messages.approval_form import draw_approval
from ..messages.memory_notes import draw_recalled
from ..messages.stored import draw_any_messages, draw_byline, draw_question, draw_reply, reply_box
from ..state.values import draw_fields

TURNS_SHOWN = 3


def draw_last_turns(chat: PageContext, side: str, at: str) -> None:
    if chat.graph:
        for step in chat.graph_thread.turns(TURNS_SHOWN, at=at):
            draw_question(step.question)
            with reply_box() if step.messages or step.fields else st.container():
                draw_any_messages(step.messages)
                draw_fields(step.fields)
        return
    for turn in split_turns(chat.thread.transcript(TURNS_SHOWN, at=at).messages):
        draw_question(turn[0])
        if replies := replies_in(turn):
            with reply_box():
                draw_reply(turn)
                draw_recalled(chat, replies[-1], side)
                draw_byline(replies[-1])


def draw_waiting(chat: PageContext, side: str, approval: Approval) -> None:
    (draw_interrupts if chat.graph else draw_approval)(chat, approval, side)
