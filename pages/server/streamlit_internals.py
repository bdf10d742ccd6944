"""Every use of Streamlit's private interfaces: the messages between a tab and the server."""

from contextlib import suppress
from typing import Any

from google.protobuf.message import DecodeError
from starlette.types import Message
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.scriptrunner_utils.script_run_context import ThreadState

# Of the one inline script in Streamlit's index.html.
INLINE_SCRIPT_HASH = "sha256-THxz9J9+wf7rhwR2YkXJoSZ13UCmYyC+3lNDv2+8ugA="
ACTIONS = ("trigger_value", "string_trigger_value", "chat_input_value")
# Not `clear_cache`, for example, which would close the workspace for the whole class.
HARMLESS = {None, "rerun_script", "file_urls_request", "app_heartbeat"}


class TabRequest:
    """What a tab asks of Streamlit."""

    def __init__(self, message: Message) -> None:
        self.message, self._request = message, BackMsg()
        with suppress(DecodeError):
            self._request = BackMsg.FromString(message.get("bytes") or b"")
        self._widgets = self._request.rerun_script.widget_states.widgets
        self.is_from_timer = self._request.rerun_script.is_auto_rerun

    def actions(self) -> list[Any]:
        """Its clicks and chat messages, as opposed to the values that widgets hold."""
        return [widget for widget in self._widgets if widget.WhichOneof("value") in ACTIONS]

    def drop_actions(self) -> None:
        for action in self.actions():
            self._widgets.remove(action)
            self.message = {**self.message, "bytes": self._request.SerializeToString()}

    def has_chat_message(self) -> bool:
        return any(widget.chat_input_value.data for widget in self._widgets)

    def is_harmless(self) -> bool:
        is_download = self._request.backend_operation_request.HasField("deferred_file")
        return is_download or self._request.WhichOneof("type") in HARMLESS


def download_url(data: bytes) -> str:
    """The address of the file that a message to a tab offers, if any."""
    return ForwardMsg.FromString(data).backend_operation_response.deferred_file.url


def redirect(url: str) -> ForwardMsg:
    """The message that makes a tab leave the app."""
    message = ForwardMsg()
    message.auth_redirect.url = url
    return message


def run_this_fragment_soon() -> bytes:
    """The message that starts a timer for the running fragment. The page's next run ends it."""
    message = ForwardMsg()
    message.auto_rerun.fragment_id = ThreadState.get().fragment_id or ""
    message.auto_rerun.interval = 0.15
    return message.SerializeToString()


def send_tab_to(url: str) -> None:
    if context := get_script_run_ctx():
        context.enqueue(redirect(url))
