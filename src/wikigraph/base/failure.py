"""Any exception as a sentence for the user."""

from wikigraph.base.errors import WikigraphError


def is_bug(error: BaseException) -> bool:
    return not isinstance(error, WikigraphError | OSError | MemoryError)


def cause_of(error: BaseException) -> str:
    if is_bug(error):
        return f"wikigraph has a bug: {error!r}. Set WIKIGRAPH_DEBUG=1 to see where, and please report it."
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
    if isinstance(error, MemoryError):
        return "There is not enough memory for this wiki. Leave out part of it with `exclude` in the config."
    return str(error)
