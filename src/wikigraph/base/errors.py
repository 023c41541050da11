"""The one error that users see, and any other as a sentence for them."""

from collections.abc import Iterable
from pathlib import Path


class WikigraphError(Exception):
    """wikigraph could not run. The message names the cause and the next step."""

    _place: tuple[str, int, str] | None = None


def error_in(file: Path | str, line: int | None, message: str) -> WikigraphError:
    error = WikigraphError(f"{file}:{line}: {message}" if line else f"{file}: {message}")
    error._place = str(file), line or 1, message
    return error


def place_of(error: BaseException) -> tuple[str, int, str] | None:
    """The file, the line and the bare message of an `error_in`."""
    return error._place if isinstance(error, WikigraphError) else None


def install_hint(extra: str) -> str:
    return f'Install wikigraph with that extra: in a clone, pip install ".[{extra}]", or the same with pipx.'


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence, with a space before it, that offers the nearest known name or lists a few."""
    from difflib import get_close_matches

    names = sorted(known)
    if near := get_close_matches(name, names, n=1):
        return f" Did you mean '{near[0]}'?"
    return f" Choose from: {', '.join(names)}." if 0 < len(names) <= 15 else ""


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
