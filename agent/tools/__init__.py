"""What the agent can do. To add a tool, write it beside these and list it in `TOOLS`."""

from functools import cache
from typing import Any

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from ..text.prompt_text import MEMORY_TOOLS
from ..thread_options import ThreadOptions
from .calculator import calculate
from .memory import forget, remember
from .weather import get_weather

TOOLS = {tool.name: tool for tool in (calculate, get_weather, remember, forget)}


def tools_for(options: ThreadOptions, *, may_learn: bool) -> dict[str, BaseTool]:
    withheld = MEMORY_TOOLS if not options.memory else () if may_learn else {remember.name}
    allowed = [name for name in TOOLS if name not in withheld and options.policy(name) != "off"]
    return {name: TOOLS[name] for name in allowed}


@cache
def schema_of(name: str) -> dict[str, Any]:
    """A tool as the model reads it."""
    return convert_to_openai_tool(TOOLS[name])
