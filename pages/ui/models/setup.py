"""Getting a real model, from wherever this computer stands."""

import streamlit as st
from threadglass.agent.lessons.demo_data import DEMO_TENANT
from threadglass.agent.models.ollama.install import OFFICIAL_INSTALLER
from threadglass.agent.models.ollama.provider import DOWNLOAD_SIZES, SMALLER_MODEL
from threadglass.agent.models.practice.model import PRACTICE
from threadglass.agent.models.registry import InstalledModels, short_name

from ..common.dialogs import attempt_in_dialog, dialog
from ..common.markdown import plain
from ..common.page_context import PageContext, attempt
from .picker import ModelChoice, pick_model


def draw_model_notices(page: PageContext, choice: ModelChoice, *, started: bool) -> None:
    if choice.info and choice.info.lacks_template:
        st.warning(
            f"Ollama has no chat template for {plain(choice.name)}, so it gets no system prompt "
            "and no roles. Remove it with `ollama rm`, and add it again."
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
        _draw_setup(page, choice, started=started)
    elif choice.info is None:
        st.warning(
            f"{plain(choice.name)} is not answering. Tell the teacher, or choose another model."
        )


def _draw_setup(page: PageContext, choice: ModelChoice, *, started: bool) -> None:
    """Draws nothing once there is a model that works."""
    status, default = page.workspace.models, short_name(page.workspace.settings.ollama_model)
    job = status.job
    if job and job.running:
        _draw_progress(page)
        return
    if job and job.problem and status.asked_by == _asker(page):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.error(plain(job.problem), icon=":material/error:")
            st.button("Dismiss", on_click=setattr, args=(status, "asked_by", None))

    wanted = default if choice.info else choice.name
    ready = (job.result if job else None) or default
    if choice.name == PRACTICE and choice.installed.find(ready):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"{plain(ready)} is ready.", width="content")
            st.button(f"Use {plain(ready)}", on_click=attempt, args=(pick_model, page, ready))
    elif wanted != PRACTICE and not choice.installed.find(wanted):
        # Open only where nothing but the practice model can answer.
        is_urgent = choice.info is None or (choice.name == PRACTICE and not started)
        if is_urgent or choice.name == PRACTICE or not started:
            with st.expander(
                _headline(page, choice.installed, wanted), is_urgent, icon=":material/download:"
            ):
                _draw_offer(page, choice.installed, wanted)


def _asker(page: PageContext) -> object:
    return page.user.tenant.lower(), page.user.name.lower()


def _headline(page: PageContext, installed: InstalledModels, wanted: str) -> str:
    settings = page.workspace.settings
    if not installed.problem:
        return f"The model {plain(wanted)} is not installed yet"
    if settings.ollama_is_local and not page.workspace.models.registry.server.program():
        return "Get a real model: Ollama is not installed yet"
    return f"Ollama is not answering at {plain(settings.ollama_address)}"


def _draw_offer(page: PageContext, installed: InstalledModels, wanted: str) -> None:
    status = page.workspace.models
    if installed.problem and not page.workspace.settings.ollama_is_local:
        st.caption("Start it on that computer, or correct the setting `OLLAMA_BASE_URL`.")
        return
    if installed.problem and status.registry.server.program():
        st.button(
            "Start Ollama",
            type="primary",
            on_click=attempt,
            args=(status.set_up, None, _asker(page)),
        )
        return
    verb = "Install Ollama and" if installed.problem else "Download"
    with st.container(horizontal=True):
        for name in dict.fromkeys([wanted, SMALLER_MODEL]):
            size = f" ({DOWNLOAD_SIZES[name]})" if name in DOWNLOAD_SIZES else ""
            st.button(
                f"{verb} {plain(name)}{size}"
                if name == wanted
                else f"Weak laptop? Get {plain(name)}{size}",
                type="primary" if name == wanted else "secondary",
                on_click=attempt,
                args=(status.set_up, name, _asker(page)),
            )
    if installed.problem:
        st.caption(
            "This Ollama is private to Threadglass and runs on the CPU. With a graphics card, "
            f"use the [official installer]({OFFICIAL_INSTALLER}) instead."
        )


@st.fragment(run_every=0.5)
def _draw_progress(page: PageContext) -> None:
    job = page.workspace.models.job
    if job is None or not job.running:
        page.redraw()
        return
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.progress(job.progress.fraction, plain(str(job.progress)))
        st.button("Cancel", type="tertiary", disabled=job.stop.is_set(), on_click=job.stop.set)


@dialog("Add a model")
def add_model(page: PageContext) -> None:
    with st.form("add model", border=False):
        source = st.text_input("Model", placeholder="llama3.2, hf:OWNER/NAME, or a folder")
        st.caption("A name from Ollama's library, a Hugging Face repository, or a full path.")
        if st.form_submit_button("Get it", type="primary") and source.strip():
            attempt_in_dialog(lambda: page.workspace.models.set_up(source.strip(), _asker(page)))
