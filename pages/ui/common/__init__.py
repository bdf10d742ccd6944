"""What several pages use. The most needed names can be imported from here."""

from ...server.routes import link
from .dialogs import attempt_in_dialog, confirm, dialog, notify, submit
from .markdown import plain
from .page_context import PageContext, begin_page
from .times import local_time
from .widgets import (
    attempt,
    bound,
    button,
    download,
    draw_tabs,
    errors_shown,
    limit_of,
    menu,
    row,
    show_more,
)
