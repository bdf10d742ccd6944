"""Copies a chat into a new thread. The copy shares no checkpoint, so it outlives its source."""

import asyncio

from langgraph.types import Overwrite

from ..state import fold_of
from .catalogue import ThreadRecord
from .checkpoint import config_for
from .history import Transcript
from .services import Services


async def copy_into(
    services: Services, source: ThreadRecord, transcript: Transcript, target: ThreadRecord
) -> None:
    graph, chat = services.graph, list(transcript.messages)
    async with services.guard.holding(target):
        parts = await asyncio.to_thread(services.catalogue.parts, source)
        await asyncio.to_thread(services.catalogue.begin_run, target, parts)
        # Written as the node whose edge leads to what the source would run next.
        as_node = "agent" if chat[-1].type == "ai" else "tools"
        config = await graph.aupdate_state(config_for(target.key), {"messages": chat}, as_node)
        if summary := transcript.summary:
            fold = {**fold_of(summary), "checkpoint": config["configurable"]["checkpoint_id"]}
            summary = summary.model_copy(update={"response_metadata": {"fold": fold}})
            live = Overwrite([summary, *chat[fold_of(summary)["count"] :]])
            await graph.aupdate_state(config, {"messages": live}, as_node)
        trail = await services.history.unrecorded(target)
        await asyncio.to_thread(services.timeline.record, target, trail, None, learn=False)
