"""What the agent can do. To add a tool, write it beside these and list it in `TOOLS`."""

from functools import cache
from typing import Any

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from ..context import Context
from .calculator import calculate
from .memory import forget, remember
from .weather import get_weather

TOOLS = {tool.name: tool for tool in (calculate, get_weather, remember, forget)}
MEMORY_TOOLS = {remember.name, forget.name}


def tools_for(context: Context) -> list[BaseTool]:
    withheld = set() if context.may_learn else {remember.name}
    if context.memories is None:
        withheld = MEMORY_TOOLS
    return [
        tool
        for name, tool in TOOLS.items()
        if name not in withheld and context.options.policy(name) != "off"
    ]


def schemas_for(context: Context) -> list[dict[str, Any]]:
    """The tools as the model reads them."""
    return [_schema(tool.name) for tool in tools_for(context)]


@cache
def _schema(name: str) -> dict[str, Any]:
    return convert_to_openai_tool(TOOLS[name])
