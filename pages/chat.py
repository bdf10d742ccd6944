"""The chat page. Streamlit runs this from the top after every click.

By then, a callback in `composer.py` has sent any new message. This script only draws.
"""

from threadglass import Transcript
from threadglass.pages.ui.chat.composer import draw_composer, shows_timeline
from threadglass.pages.ui.chat.conversation import draw_ending, draw_stored
from threadglass.pages.ui.chat.screen import ChatScreen
from threadglass.pages.ui.chat.thread_view import ThreadView
from threadglass.pages.ui.chat.welcome import draw_welcome
from threadglass.pages.ui.common import begin_page
from threadglass.pages.ui.common.navigation import draw_navigation
from threadglass.pages.ui.models.picker import choose_model, prepare_model
from threadglass.pages.ui.models.setup import draw_model_notices
from threadglass.pages.ui.threads.thread_list import draw_threads

page = begin_page("wide" if shows_timeline() else "centered")  # which user, and which thread
chat = ThreadView(page)
model = choose_model(page, started=chat.started)

draw_composer(page, chat, model)
screen = ChatScreen(page, chat)


def draw_saved() -> Transcript | None:
    draw_navigation(page)
    draw_threads(page)
    with screen.messages:
        transcript = draw_stored(page, chat)
    screen.draw_timeline()
    return transcript


transcript = screen.draw_unless_just_sent(draw_saved)

if not chat.started and not chat.shows_the_past:
    with screen.footer():
        draw_welcome(page, model.name, memory=chat.options.memory)
elif chat.record and transcript and (chat.shows_the_past or not chat.runs):
    with screen.footer():  # Retry, a waiting approval, or "Back to the present"
        draw_ending(page, chat.record, transcript)

if not chat.shows_the_past:
    with screen.notices():
        draw_model_notices(page, model, started=chat.started)
    prepare_model(page, chat, model)
    screen.follow()  # streams the reply if a turn is running, and redraws when anything changes
