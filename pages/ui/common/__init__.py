"""What several pages use. The most needed names can be imported from here."""

from .dialogs import attempt_in_dialog, confirm, dialog, notify, submit
from .markdown import plain
from .page_context import CHAT_PAGE, LAB_PAGE, PageContext, begin_page
from .times import local_time
from .widgets import attempt, bound, button, download, errors_shown, menu, row
