"""What the agent can do. To add a tool, write it beside these and list it in `TOOLS`."""

from functools import cache
from typing import Any

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from ..turn import Turn
from .calculator import calculate
from .memory import forget, remember
from .weather import get_weather

TOOLS = {tool.name: tool for tool in (calculate, get_weather, remember, forget)}
MEMORY_TOOLS = {remember.name, forget.name}


def tools_for(turn: Turn) -> list[BaseTool]:
    withheld = set() if turn.may_learn else {remember.name}
    if turn.memories is None:
        withheld = MEMORY_TOOLS
    return [
        tool
        for name, tool in TOOLS.items()
        if name not in withheld and turn.options.policy(name) != "off"
    ]


def schemas_for(turn: Turn) -> list[dict[str, Any]]:
    """The tools as the model reads them."""
    return [_schema(tool.name) for tool in tools_for(turn)]


@cache
def _schema(name: str) -> dict[str, Any]:
    return convert_to_openai_tool(TOOLS[name])
