"""How long work tells its caller about progress and about things worth knowing."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")
_MANY_PAGES = 500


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

    def track_pages(self, items: Sequence[T], label: str, pages: int) -> Iterable[T]:
        """For work on pages, which is over at once unless they are many."""
        return self.track(items, label) if pages >= _MANY_PAGES else items


class Collected(Feedback):
    """Keeps notices for a caller that reports them in its own way."""

    def show(self, message: str) -> None:
        pass
