"""The `wikigraph` command: how its process starts and ends."""

import atexit
import gc
import os
import sys

from wikigraph.daemon.client import forward


def _run() -> int:
    if (code := forward(sys.argv[1:])) is not None:
        return code
    if len(sys.argv) == 3 and sys.argv[1] == "hook":
        from wikigraph.agent.protocol import EVENTS
        from wikigraph.cli.hook_process import answer, never_failing

        if sys.argv[2] in EVENTS:
            return never_failing(lambda: answer(sys.argv[2]))
    from wikigraph.cli.main import run

    return run()


def _leave_ascii_locale() -> None:
    """Start again in UTF-8 mode, since otherwise no accented argument would equal the name it means."""
    if sys.getfilesystemencoding() == "ascii" and not sys.flags.utf8_mode and not "".join(sys.argv).isascii():
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def _skip_teardown(codes: list[int]) -> None:
    """Freeing millions of objects one by one would only delay the end."""
    for code in codes:
        for stream in (sys.stdout, sys.stderr):
            try:  # noqa: SIM105, since importing contextlib would show in a daemon's time.
                stream.flush()
            except Exception:
                pass
        os._exit(code)


def main() -> None:
    _leave_ascii_locale()
    codes: list[int] = []
    atexit.register(_skip_teardown, codes)  # The first to be registered runs after all other clean-ups.
    # A command's objects live until it ends, so frequent collections would only cost time.
    gc.set_threshold(1_000_000, 20, 20)
    # A thread that works in Oxigraph or on a pipe should not wait long for its next step.
    sys.setswitchinterval(0.0005)
    try:
        codes.append(_run())
    except KeyboardInterrupt:  # While the command line was still loading.
        codes.append(130)
    sys.exit(codes[0])


if __name__ == "__main__":
    main()
