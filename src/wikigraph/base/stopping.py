"""Letting a signal stop work between two steps, so that it can be cleared away."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_GRACE_SECONDS = 5  # Half of what `docker stop` allows.


@contextmanager
def stopping_between_steps() -> Iterator[Callable[[], None]]:
    """Gives a function that exits once a signal has come. A second signal or a slow step exits at once."""
    received: list[int] = []

    def stop_if_asked() -> None:
        if received:
            cleanup.close()  # One more signal ends the clearing away too.
            raise SystemExit(128 + received[0])

    def receive(number: int, _frame: object) -> None:
        stop_if_asked()
        received.append(number)
        timer = threading.Timer(_GRACE_SECONDS, os.kill, (os.getpid(), number))
        cleanup.callback(timer.cancel)
        timer.start()

    with ExitStack() as cleanup:
        if threading.current_thread() is threading.main_thread():
            for name in ("SIGINT", "SIGTERM", "SIGHUP"):
                number = getattr(signal, name, None)
                if number and signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
                    cleanup.callback(signal.signal, number, signal.signal(number, receive))
        yield stop_if_asked
