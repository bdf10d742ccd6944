"""Offers what this computer lacks for a real model: installing, starting or downloading."""

import streamlit as st

from threadglass.agent.lessons.demo_data import DEMO_TENANT
from threadglass.agent.models.practice.model import PRACTICE

from ..common import PageContext, attempt_in_dialog, button, dialog, plain, row
from .picker import ModelChoice, pick_model


def draw_model_notices(page: PageContext, choice: ModelChoice, *, started: bool) -> None:
    registry = page.workspace.models.registry
    if host := registry.remote(choice.name):
        st.caption(f":material/cloud: Your messages and memories are sent to {plain(host)}.")
    if choice.info and choice.info.lacks_template:
        provider = registry.provider
        st.warning(
            f"{provider.name} has no chat template for {plain(choice.name)}, so it gets no system "
            f"prompt and no roles. {provider.notes['template']}"
        )
    elif choice.info and not choice.info.tools:
        st.caption(f"Tools are off: {plain(choice.name)} cannot call them.")
    elif choice.name == PRACTICE and not started:
        st.caption(
            "You are talking to the practice model. It follows a few rules and is not an AI."
        )
    if page.user.tenant == DEMO_TENANT and choice.name == PRACTICE and started:
        return  # a projector has no room for an offer of other models
    if not page.student:
        problem, is_api = (
            choice.installed.api_problem,
            registry.provider_of(choice.name) is registry.api,
        )
        if is_api and not choice.info:
            unlisted = f"{choice.name} is not on offer. Check THREADGLASS_API_URL."
            st.warning(plain(problem or unlisted))
        elif problem and not started:
            st.warning(plain(problem))
        job = page.workspace.models.job
        if not is_api or (job and job.running):
            _draw_setup(page, choice, started=started)
    elif choice.info is None:
        st.warning(
            f"{plain(choice.name)} is not answering. Tell the teacher, or choose another model."
        )


def _draw_setup(page: PageContext, choice: ModelChoice, *, started: bool) -> None:
    """Draws nothing once there is a model that works."""
    status, default = page.workspace.models, page.workspace.models.registry.canonical(None)
    job = status.job
    if job and job.running:
        _draw_progress(page)
        return
    if job and job.problem and status.asked_by == page.user_key:
        with row():
            st.error(plain(job.problem), icon=":material/error:")
            st.button("Dismiss", on_click=setattr, args=(status, "asked_by", None))

    wanted = default if choice.info else choice.name
    ready = (job.result if job else None) or default
    if choice.name == PRACTICE and choice.installed.models.get(ready):
        with row():
            st.caption(f"{plain(ready)} is ready.", width="content")
            button(f"Use {plain(ready)}", pick_model, page, ready)
    elif wanted != PRACTICE and not choice.installed.models.get(wanted):
        # The offer is expanded only if no real model can answer.
        is_urgent = choice.info is None or (choice.name == PRACTICE and not started)
        if is_urgent or choice.name == PRACTICE or not started:
            _draw_offer(page, wanted, is_down=bool(choice.installed.problem), expanded=is_urgent)


def _draw_offer(page: PageContext, wanted: str, *, is_down: bool, expanded: bool) -> None:
    provider = page.workspace.models.registry.provider
    state = provider.state() if is_down else "running"
    headline = {
        "running": f"The model {plain(wanted)} is not installed yet",
        "missing": f"Get a real model: {provider.name} is not installed yet",
    }.get(state, f"{provider.name} is not answering at {plain(provider.address)}")

    def offer(label: str, source: str | None, *, is_main: bool = True) -> None:
        kind = "primary" if is_main else "secondary"
        button(label, page.workspace.models.set_up, source, page.user_key, type=kind)

    with st.expander(headline, expanded, icon=":material/download:"):
        if state == "remote":
            st.caption(provider.remedy())
        elif state == "installed":
            offer(f"Start {provider.name}", None)
        else:
            verb = f"Install {provider.name} and" if is_down else "Download"
            sizes = provider.suggestions
            with st.container(horizontal=True):
                for name in dict.fromkeys([wanted, *[*sizes][-1:]]):
                    start = verb if name == wanted else "Weak laptop? Get"
                    size = f" ({sizes[name]})" if name in sizes else ""
                    offer(f"{start} {plain(name)}{size}", name, is_main=name == wanted)
            if is_down:
                st.caption(provider.notes["install"])


@st.fragment(run_every=0.5)
def _draw_progress(page: PageContext) -> None:
    job = page.workspace.models.job
    if job is None or not job.running:
        page.redraw()
        return
    with row(border=True):
        st.progress(job.progress.fraction, plain(str(job.progress)))
        st.button("Cancel", type="tertiary", disabled=job.stop.is_set(), on_click=job.stop.set)


@dialog("Add a model")
def add_model(page: PageContext) -> None:
    with st.form("add model", border=False):
        source = st.text_input("Model", placeholder="llama3.2, hf:OWNER/NAME, or a folder")
        server = page.workspace.models.registry.provider.name
        st.caption(f"A name from {server}'s library, a Hugging Face repository, or a full path.")
        if st.form_submit_button("Get it", type="primary") and source.strip():
            attempt_in_dialog(lambda: page.workspace.models.set_up(source.strip(), page.user_key))
