"""The isolation check's options for a graph of your own. Each is one flag of the command."""

from typing import Any

import streamlit as st

from threadglass.agent.accounts.page_state import PageState

from ..common import PageContext, bound

SWITCHES = {
    "--model=own": "Use the graph's own model, with all of its tools",
    "--leaks-only": "Ignore forgetting",
}
LISTS = {
    "--say": "Also say. {} becomes a marker",
    "--answer": "Answer interrupts with",
    "--call": "Tools that may be called",
    "--waive": "Parts to leave out",
}


def draw_graph_options(page: PageContext, state: PageState) -> None:
    if page.student:  # tools act on the world, so only the teacher allows them
        return
    chosen = state.get("check options", {})

    def stored(flag: str, default: object) -> dict[str, Any]:
        def save(value: object) -> None:
            state.set("check options", state.get("check options", {}) | {flag: value})

        return bound(f"{page.graph} {flag}", chosen.get(flag, default), save)

    count = sum(map(bool, chosen.values()))
    with st.popover(f"Options ({count})" if count else "Options"):
        for flag, label in SWITCHES.items():
            st.toggle(label, **stored(flag, False))
        for pair in ([*LISTS][:2], [*LISTS][2:]):
            for flag, column in zip(pair, st.columns(2), strict=True):
                label, hint = f"{LISTS[flag]} (`{flag}`)", "One on each line"
                column.text_area(
                    label, placeholder=hint, height=68, max_chars=2000, **stored(flag, "")
                )


def chosen_flags(state: PageState) -> list[str]:
    chosen = state.get("check options", {})
    values = [(flag, line.strip()) for flag in LISTS for line in chosen.get(flag, "").split("\n")]
    return [*filter(chosen.get, SWITCHES), *(f"{flag}={value}" for flag, value in values if value)]
