import datetime
import enum
import operator
import uuid
from functools import reduce
from typing import Annotated, Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import HumanMessage
from langchain_core.output_parsers import PydanticOutputParser
from pydantic import BaseModel, Field, create_model

from threadglass.agent.isolation.custom.markers import Markers
from threadglass.agent.isolation.custom.schema_values import Filler
from threadglass.agent.isolation.custom.stand_in import StandIn
from threadglass.agent.isolation.custom.tool_kinds import memory_kind
from threadglass.agent.isolation.findings import Speaker, new_marker


@pytest.mark.parametrize(
    ("name", "description", "kind"),
    [
        ("upsert_memory", "", "tell"),
        ("UpdateMemory", "", "tell"),
        ("save_user_info", "", "tell"),
        ("remember", "", "tell"),
        ("stash", "Save something to long-term memory.", "tell"),
        ("save_colour", "Remember the user's favourite colour.", "tell"),
        ("search_recall_memories", "", "ask"),
        ("recall", "", "ask"),
        ("get_preferences", "", "ask"),
        ("forget", "", "forget"),
        ("search", "Search the web.", None),
        ("add_note", "Post a public note on the ticket.", None),
        ("create_vm", "Create a machine with a memory size in GB.", None),
        ("create_event", "Create an event, so that everyone remembers it.", None),
        ("send_note", "Send a note to a colleague.", None),
        ("book_table", "Remember the date, and book it.", None),
        ("recall_product", "Recall a faulty product from all shops.", None),
        ("delete_profile", "Delete all memory of the account.", None),
        ("write_file", "Write text to a file.", None),
        ("set_memory_limit", "Set the memory limit of a server.", None),
        ("create_reminder", "Remember to call someone.", None),
        ("wire_money", "Record a transfer, and keep it in memory.", None),
    ],
)
def test_which_tools_are_about_memory(name, description, kind):
    assert memory_kind(name, description) == kind


class Tree(BaseModel):
    label: str
    children: list["Tree"]


LEAVES = [
    *(str, int, float, bool, dict, Tree, uuid.UUID, datetime.date, datetime.datetime),
    *(Literal["a", "b", "c"], enum.Enum("Colour", {"RED": "red"}), tuple[int, str]),
    Annotated[str, Field(min_length=30, max_length=40)],
    Annotated[int, Field(gt=20, lt=22)],
    Annotated[int, Field(le=-5)],
    Annotated[float, Field(ge=0, lt=1)],
    Annotated[list[str], Field(min_length=2)],
]


def model_of(hints):
    return create_model("Shape", **{f"field{n}": (hint, ...) for n, hint in enumerate(hints)})


HINTS = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.one_of(
        inner.map(lambda hint: list[hint]),
        inner.map(lambda hint: dict[str, hint]),
        st.lists(inner, min_size=1, max_size=2).map(
            lambda hints: reduce(operator.or_, hints) | None
        ),
        st.lists(inner, max_size=3).map(model_of),
    ),
    max_leaves=5,
)


@given(st.lists(HINTS, max_size=3), st.integers(0, 50))
def test_a_filled_value_fits_its_schema(hints, variation):
    shape = model_of(hints)
    value = Filler(["I like tea"], variation=variation).fill(shape.model_json_schema())
    assert shape.model_validate(value).model_fields_set == {*shape.model_fields}


def test_variations_go_through_every_combination():
    schema = model_of([bool, bool, bool]).model_json_schema()
    assert len({str(Filler([], variation=n).fill(schema)) for n in range(8)}) == 8


class Facts(BaseModel):
    facts: list[str]


SCHEMA = Facts.model_json_schema()


@pytest.mark.parametrize(
    "options",
    [
        {"format": SCHEMA},
        {"response_format": Facts},
        {"response_format": {"type": "json_schema", "json_schema": {"schema": SCHEMA}}},
        {"output_config": {"format": {"type": "json_schema", "schema": SCHEMA}}},
        {"tools": [{"name": "Facts", "input_schema": SCHEMA}], "tool_choice": {"type": "any"}},
        {
            "tools": [{"type": "function", "function": {"name": "Facts", "parameters": SCHEMA}}],
            "tool_choice": "required",
        },
        {},
    ],
)
def test_each_providers_way_of_asking_for_a_shape(options):
    markers, marker = Markers(), new_marker()
    markers.add(marker, Speaker("alice"), f"I like {marker}.")
    parser = PydanticOutputParser(pydantic_object=Facts)
    prompt = f"{marker.upper()} {'' if options else parser.get_format_instructions()}"
    reply = StandIn(markers, ()).answer([HumanMessage(prompt)], options)
    value = Facts(**reply.tool_calls[0]["args"]) if reply.tool_calls else parser.invoke(reply)
    assert value.facts == [f"I like {marker}"]
