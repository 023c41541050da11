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
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from generate import write_wiki

import wikigraph

HERE = Path(__file__).parent
YARDSTICK = "Y: parsing alone"
# In Y, at 1,000 and at 10,000 pages.
TARGETS = {
    "`build`, no cache": (3, 2.5),
    "`check`, no cache": (7, 5),
    "`check`, a concept changed": (4, 2),
    "`check`, an analysis changed, with a new edge": (4, 2),
    "`hook post-tool-use`": (1, 0.3),
    "`query backlinks`": (1.5, 0.3),
    "`query hubs`": (1.5, 0.3),
    "`query hubs`, asked again": (1.5, 0.3),
    "`context`": (1.5, 0.3),
}
MEMORY_TARGETS = {("`build`, no cache", 10_000): 500, ("`check`, no cache", 10_000): 1000}
MOST_GROWTH = 13  # From 10,000 to 100,000 pages.


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class Bench:
    def __init__(self, root: Path, pages: int) -> None:
        self.root, self.wiki = root, root / "wiki"
        write_wiki(self.wiki, pages)
        (root / ".wiki/state").mkdir(parents=True)
        self.concepts, self.analyses = self._of_type("concept"), self._of_type("analysis")

    def _of_type(self, kind: str) -> Iterator[Path]:
        return (
            file for file in sorted(self.wiki.glob("*.md")) if f"type: {kind}\n" in file.read_text("utf-8")
        )

    def python(self, *arguments: object, stdin: str = "") -> Cost:
        environment = os.environ | {"WIKIGRAPH_CACHE_DIR": str(self.root / "cache")}
        with (self.root / "output").open("w+") as output:
            start = time.perf_counter()
            command = [sys.executable, *map(str, arguments)]
            process = subprocess.Popen(
                command, cwd=self.root, env=environment, stdin=subprocess.PIPE, stdout=output, stderr=output
            )
            process.stdin.write(stdin.encode())
            process.stdin.close()
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            text = output.read()
        # A hook exits 0 even when it fails, and then says so to the user.
        if process.returncode not in (0, 1) or "Traceback" in text or "systemMessage" in text:
            sys.exit(f"{command} failed:\n{text[-2000:]}")
        return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))

    def wikigraph(self, *arguments: object, stdin: str = "") -> Cost:
        return self.python("-m", "wikigraph", *arguments, stdin=stdin)

    def edit(self, pages: Iterator[Path], text: str = "See [[index]].") -> Path:
        """A new section, which changes what the shapes see if the page has one."""
        page = next(pages)
        page.write_text(page.read_text("utf-8") + f"\n## Update\n\n{text}\n", "utf-8")
        return page

    def round(self) -> Iterator[tuple[str, Cost]]:
        yield YARDSTICK, self.python(HERE / "yardstick.py", self.wiki)
        for command in ("build", "check"):
            shutil.rmtree(self.root / "cache", ignore_errors=True)
            yield f"`{command}`, no cache", self.wikigraph(command)
        context = ("context", "How does rainfall change the sediment in a delta?")
        yield "`query hubs`, first ever", self.wikigraph("query", "hubs")
        yield "`context`, first ever", self.wikigraph(*context)
        concept = self.edit(self.concepts)
        yield "`check`, a concept changed", self.wikigraph("check")
        self.edit(self.analyses, f"extends:: [[{concept.stem}]]")
        yield "`check`, an analysis changed, with a new edge", self.wikigraph("check")
        for _ in range(3):
            page = self.edit(self.concepts)
            event = {
                "session_id": "s",
                "cwd": str(self.root),
                "tool_name": "Edit",
                "tool_input": {"file_path": str(page)},
            }
            yield "`hook post-tool-use`", self.wikigraph("hook", "post-tool-use", stdin=json.dumps(event))
        backlinks = ("query", "backlinks", "--param")
        yield "`query backlinks`, first after a change", self.wikigraph(*backlinks, f"page={concept.stem}")
        yield "`query backlinks`", self.wikigraph(*backlinks, f"page={page.stem}")
        yield "`query hubs`", self.wikigraph("query", "hubs")
        yield "`query hubs`, asked again", self.wikigraph("query", "hubs")
        yield "`context`, first after a change", self.wikigraph(*context)
        yield "`context`", self.wikigraph(*context)


def measure(pages: int, rounds: int, *, plain_stack: bool) -> dict[str, Cost]:
    costs: dict[str, list[Cost]] = defaultdict(list)
    with TemporaryDirectory() as folder:
        bench = Bench(Path(folder), pages)
        for _ in range(rounds):
            for step, cost in bench.round():
                costs[step].append(cost)
        if plain_stack:
            costs["`build --reasoner owlrl`"].append(bench.wikigraph("build", "--reasoner", "owlrl"))
        for command in ("build", "check") if plain_stack else ():
            costs[f"Plain stack: {command}"].append(
                bench.python(HERE / "plain_stack.py", command, bench.wiki)
            )
    return {
        step: Cost(median(each.seconds for each in runs), max(each.megabytes for each in runs))
        for step, runs in costs.items()
    }


def verdict(step: str, pages: int, results: dict[int, dict[str, Cost]]) -> str:
    cost = results[pages][step]
    if has_grown := pages == 100_000 and 10_000 in results:
        slower, larger = (now / before for now, before in zip(cost, results[10_000][step], strict=True))
    if step not in TARGETS:
        return f"(time {slower:.1f}×)" if has_grown and step == YARDSTICK else ""
    if pages in (1000, 10_000):
        most, memory = TARGETS[step][pages > 1000], MEMORY_TARGETS.get((step, pages))
        is_met = cost.seconds <= most * results[pages][YARDSTICK].seconds and cost.megabytes <= (
            memory or cost.megabytes
        )
        target = f"{most} Y, {memory} MB" if memory else f"{most} Y"
    elif has_grown:
        is_met, target = (
            max(slower, larger) <= MOST_GROWTH,
            f"{MOST_GROWTH}× (time {slower:.1f}×, memory {larger:.1f}×)",
        )
    else:
        return ""
    return f"{target}: {'met' if is_met else 'missed'}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", metavar="PAGES", type=int, nargs="*", default=[1000, 10_000, 100_000])
    parser.add_argument("--rounds", type=int, help="By default 9, 5 or 1, by the size.")
    parser.add_argument(
        "--no-plain-stack", action="store_true", help="Skip the slow comparison at 1,000 pages."
    )
    options = parser.parse_args()
    compileall.compile_dir(Path(wikigraph.__file__).parent, quiet=1)  # As any install does.
    results: dict[int, dict[str, Cost]] = {}
    for pages in sorted(options.sizes):
        rounds = options.rounds or (9 if pages <= 1000 else 5 if pages <= 10_000 else 1)
        results[pages] = measure(pages, rounds, plain_stack=pages == 1000 and not options.no_plain_stack)
        print(f"\n### {pages:,} pages\n\n| Step | Seconds | Y | Peak MB | Target |\n|---|--:|--:|--:|---|")
        for step, cost in results[pages].items():
            ratio = cost.seconds / results[pages][YARDSTICK].seconds
            cells = (
                step,
                f"{cost.seconds:.2f}",
                f"{ratio:.2f}",
                f"{cost.megabytes:,.0f}",
                verdict(step, pages, results),
            )
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
