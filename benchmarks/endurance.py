"""A daemon's memory over many edits: `python benchmarks/endurance.py [EDITS]`.

The wiki is small, so that what each edit leaves behind would show. The requests are sent from this process.
"""

import os
import sys
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from run import Bench

from wikigraph.daemon.client import ask, installation
from wikigraph.daemon.control import address_of

KINDS = ("text", "analysis", "rename")
COMMANDS = (["check"], ["query", "hubs"], ["context", "sediment"], ["query", "wanted"])


def main(edits: int) -> None:
    with TemporaryDirectory() as folder:
        bench = Bench(Path(folder).resolve(), 300)
        os.environ.update(bench.environment)
        request = {"installation": installation(), "folder": str(bench.root), "environment": dict(os.environ)}
        request |= {"stdin": b"", "streams": [(False, "utf-8")] * 2}
        bench.edit("new")
        bench.wikigraph("daemon", "start")
        try:
            for number, kind, command in zip(range(1, edits + 1), cycle(KINDS), cycle(COMMANDS)):
                bench.edit(kind)
                if not ask(address_of(bench.root, bench.wiki), request | {"arguments": command}):
                    sys.exit(f"The daemon did not answer after edit {number}.")
                if number % (edits // 10) == 0:
                    print(f"{number:,} edits: {bench.daemon_megabytes():.0f} MB", flush=True)
        finally:
            bench.wikigraph("daemon", "stop")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
