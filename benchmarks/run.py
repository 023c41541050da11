"""Time wikigraph against its targets: `python benchmarks/run.py [PAGES ...]`. Needs Linux or macOS.

Every figure is a whole process's wall time, as a multiple of Y, the time that yardstick.py takes to only
parse the same wiki. Each round runs every step once, so that a slow spell of the machine hits all alike.
"""

import argparse
import compileall
import json
import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from generate import REQUIRED_HEADINGS, Dice, write_wiki

import wikigraph

HERE = Path(__file__).parent
YARDSTICK = "Y: parsing alone"
EDITS = ("text", "analysis", "new", "rename")
# In Y, at 10,000 pages.
COLD_TARGETS = {"`build`": 2, "`check`": 3, "`mv`, as a preview": 6, "`mentions`": 6, "`diff`": 6}
LIVE_TARGETS = {
    "The write hook": 0.1,
    "`check PAGE`": 0.1,
    "`check --format json`": 0.3,
    "`query backlinks`": 0.1,
    "`query hubs`": 0.15,
    "`context`": 0.15,
}


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class Bench:
    """A generated wiki in git, whose last 50 edits are not yet committed."""

    def __init__(self, root: Path, pages: int) -> None:
        self.root, self.wiki, self._numbers = root / "project", root / "project/wiki", count(1000)
        self.environment = os.environ | {"WIKIGRAPH_CACHE_DIR": str(root / "cache")}
        write_wiki(self.wiki, pages)
        self.hub = Dice(pages, 1).ranked[0]
        self.wikigraph("init", "wiki")
        author = ["-c", "user.name=bench", "-c", "user.email=bench@example.org", "-c", "gc.auto=0"]
        for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
            self.run("git", *author, *step)
        for page in sorted(self.wiki.glob("*.md"))[:50]:
            page.write_text(page.read_text("utf-8") + f"\n## Update\n\nSee [[{self.hub}]].\n", "utf-8")

    def run(self, *command: object, stdin: str = "", expected: str = "") -> Cost:
        with (self.root.parent / "output").open("w+") as output:
            start = time.perf_counter()
            process = subprocess.Popen(
                list(map(str, command)),
                cwd=self.root,
                env=self.environment,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
            )
            process.stdin.write(stdin.encode())
            process.stdin.close()
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            self.said = output.read()
        if (process.returncode not in (0, 1) and command[0] != "lychee") or expected not in self.said:
            sys.exit(f"{command} failed, or did not see the edit:\n{self.said[-2000:]}")
        return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))

    def wikigraph(self, *arguments: object, **options: str) -> Cost:
        return self.run(Path(sys.executable).with_name("wikigraph"), *arguments, **options)

    def yardstick(self) -> Cost:
        return self.run(sys.executable, HERE / "yardstick.py", self.wiki)

    def cold(self) -> Iterator[tuple[str, Cost]]:
        yield YARDSTICK, self.yardstick()
        commands = [("build",), ("check",), ("mv", self.hub, "Renamed"), ("mentions",), ("diff", "HEAD")]
        for step, command in zip(COLD_TARGETS, commands, strict=True):
            yield step, self.wikigraph(*command, "--no-cache")
        yield "`mv --write`", self.wikigraph("mv", self.hub, "Renamed", "--write", "--no-cache")
        self.wikigraph("mv", "Renamed", self.hub, "--write", "--no-cache")
        self.run("git", "status")  # Or each later step would wait for git to hash those files again.
        if shutil.which("lychee"):
            options = ["--offline", "--include-wikilinks", "--fallback-extensions", "md", "--base-url"]
            yield "lychee, links alone", self.run("lychee", *options, self.wiki, "wiki", expected="Total")

    def edit(self, kind: str) -> tuple[Path, int]:
        """Leaves a page with a new word and a new dead link, so that no stored answer can serve."""
        number = next(self._numbers)
        page = self.wiki / ({"text": "Plain", "analysis": "Study"}.get(kind, f"Added{number}") + ".md")
        if kind == "index":
            with (self.wiki / "index.md").open("a") as index:
                index.write(f"- [[{page.stem}]]\n")
        if kind == "rename":
            next(self.wiki.glob("Added*.md")).rename(page)
        head = f'type: analysis\nderived_from: "[[{self.hub}]]"' if kind == "analysis" else "type: concept"
        sections = "".join(f"## {name}\nText.\n" for name in REQUIRED_HEADINGS["analysis"])
        page.write_text(f"---\n{head}\n---\nheron{number} [[{self.hub}]] [[Absent{number}]]\n{sections}")
        return page, number

    def job(self, name: str, page: Path, number: int) -> Cost:
        event = {"session_id": "s", "cwd": str(self.root), "tool_name": "Write"}
        missing = f"Absent{number}"
        arguments, expected = dict(
            zip(
                LIVE_TARGETS,
                [
                    (("hook", "post-tool-use"), missing),
                    (("check", page), missing),
                    (("check", "--format", "json"), missing),
                    (("query", "backlinks", "--param", f"page={missing}"), page.stem),
                    (("query", "hubs"), self.hub),
                    (("context", f"heron{number} sediment"), page.stem),
                ],
                strict=True,
            )
        )[name]
        stdin = json.dumps(event | {"tool_input": {"file_path": str(page)}}) if "hook" in name else ""
        return self.wikigraph(*arguments, stdin=stdin, expected=expected)

    def after_edits(self, name: str, rounds: int, kinds: tuple[str, ...] = EDITS) -> float:
        """The median of the slowest kind of edit."""
        self.job(name, *self.edit("text"))
        return max(median(self.job(name, *self.edit(kind)).seconds for _ in range(rounds)) for kind in kinds)

    def daemon_megabytes(self) -> float:
        """With the process that holds its store."""
        self.wikigraph("daemon", "status", "--format", "json")
        daemon = json.loads(self.said)["pid"]
        self.run("ps", "-A", "-o", "pid=,ppid=,rss=")
        processes = [list(map(int, line.split())) for line in self.said.splitlines()]
        return sum(size for *family, size in processes if daemon in family) / 2**10


def table(*rows: tuple[object, ...]) -> None:
    head, *body = (f"| {' | '.join(map(str, row))} |" for row in rows)
    print("", head, "|---" + "|--:" * (len(rows[0]) - 1) + "|", *body, sep="\n", flush=True)


def judged(ratio: float, target: float | None, pages: int) -> str:
    return f"{target}, {'met' if ratio <= target else 'missed'}" if target and pages == 10_000 else ""


def measure(bench: Bench, pages: int, rounds: int, *, plain_stack: bool) -> None:
    costs: dict[str, list[Cost]] = defaultdict(list)
    for _ in range(rounds):
        for step, cost in bench.cold():
            costs[step].append(cost)
    if plain_stack:
        costs["`build --reasoner owlrl`"].append(bench.wikigraph("build", "--reasoner", "owlrl"))
        for command in ("build", "check"):
            cost = bench.run(sys.executable, HERE / "plain_stack.py", command, bench.wiki)
            costs[f"Plain stack: {command}"].append(cost)
    times = {step: median(each.seconds for each in runs) for step, runs in costs.items()}
    y = times[YARDSTICK]
    peaks = {step: max(each.megabytes for each in runs) for step, runs in costs.items()}
    table(
        ("With no cache", "Seconds", "Y", "Peak MB", "Target in Y"),
        *(
            (
                step,
                f"{took:.2f}",
                f"{took / y:.2f}",
                f"{peaks[step]:,.0f}",
                judged(took / y, COLD_TARGETS.get(step), pages),
            )
            for step, took in times.items()
        ),
    )
    alone = {name: bench.after_edits(name, 1, ("analysis",)) for name in LIVE_TARGETS}
    try:
        start = bench.wikigraph("daemon", "start")
        live = {name: bench.after_edits(name, max(rounds, 3)) for name in LIVE_TARGETS}
        indexed = {name: bench.after_edits(name, 3, ("index",)) for name in LIVE_TARGETS}
        megabytes = bench.daemon_megabytes()
    finally:
        bench.wikigraph("daemon", "stop")
    table(
        ("After an edit", "Seconds, no daemon", "Seconds", "Y", "Target in Y", "Y, with index.md edited"),
        *(
            (
                name,
                f"{alone[name]:.2f}",
                f"{took:.3f}",
                f"{took / y:.3f}",
                judged(took / y, LIVE_TARGETS[name], pages),
                f"{indexed[name] / y:.2f}",
            )
            for name, took in live.items()
        ),
    )
    print(f"\nThe daemon starts in {start.seconds:.1f} seconds, and then holds {megabytes:,.0f} MB.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", metavar="PAGES", type=int, nargs="*", default=[1000, 10_000])
    parser.add_argument("--rounds", type=int, help="By default 5, 3 or 1, by the size.")
    parser.add_argument("--plain-stack", action="store_true", help="Add the slow comparison at 1,000 pages.")
    options = parser.parse_args()
    compileall.compile_dir(Path(wikigraph.__file__).parent, quiet=1)  # As any install does.
    for pages in sorted(options.sizes):
        print(f"\n### {pages:,} pages")
        rounds = options.rounds or (5 if pages <= 1000 else 3 if pages <= 10_000 else 1)
        with TemporaryDirectory() as folder:
            bench = Bench(Path(folder).resolve(), pages)
            measure(bench, pages, rounds, plain_stack=options.plain_stack and pages == 1000)


if __name__ == "__main__":
    main()
