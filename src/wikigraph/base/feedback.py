"""How long work tells its caller about progress and about things worth knowing."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


class Feedback:
    """Notices go to the `wikigraph` logger, once each, and progress is not shown. The CLI does more."""

    def __init__(self) -> None:
        self.notices: list[str] = []

    def notice(self, message: str) -> None:
        if message not in self.notices:
            self.notices.append(message)
            self.show(message)

    def show(self, message: str) -> None:
        import logging

        logging.getLogger("wikigraph").warning(message)

    def track(self, items: Sequence[T], label: str) -> Iterable[T]:
        return items


class Collected(Feedback):
    """Keeps notices for a caller that reports them in its own way."""

    def show(self, message: str) -> None:
        pass
