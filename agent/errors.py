"""Failures that the person at the keyboard can act on. Their text is shown as it is."""


class ThreadglassError(Exception):
    """Base of every error that names its own cause."""


class InputError(ThreadglassError, ValueError):
    """A name, message, setting or file was refused. Nothing was changed."""


class NotFoundError(ThreadglassError, LookupError):
    """This user has no such thread, checkpoint or memory."""


class ConflictError(ThreadglassError):
    """Someone else changed the same thing first."""


class ModelError(ThreadglassError):
    """The model could not be set up or reached, or its reply broke off."""


class UnusableReplyError(ModelError):
    """The model answered to the end, but with nothing, or not in the form that was asked for."""


class GraphError(ThreadglassError):
    """A graph of your own could not be loaded, or failed. The text names its file and line."""


class ToolError(ThreadglassError):
    """A tool has no answer. The model reads this text as the result."""


class StorageError(ThreadglassError):
    """The database could not be opened, read or written."""


class DamageError(StorageError):
    """One thread holds less than it should. The database itself works."""


class RateError(InputError):
    """On a shared server, one user asked for too much in too short a time."""


def describe(error: BaseException) -> str:
    """One line for a page or a terminal, never a traceback."""
    if isinstance(error, ThreadglassError):
        return str(error)
    # SQLAlchemy's own text quotes the statement and its values.
    cause = getattr(error, "orig", None) or error
    return f"Something went wrong ({type(cause).__name__}: {cause})."
