"""Time the language server from an edit to its diagnostics: `python benchmarks/editor.py [PAGES]`.

Each figure is wall time at the client, and as a multiple of Y, the time of yardstick.py on the same wiki.
The server's CPU time is beside it, which a busy machine distorts less.
"""

import argparse
import asyncio
import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from generate import write_wiki
from lsprotocol import types
from pygls.lsp.client import LanguageClient

TARGET = 0.1
# Each edit, as the text that it replaces and its replacement, and a rule that must then report.
EDITS = {
    "a word": ("\n## ", "\nWord {n}.\n\n## ", None),
    "a dead link": ("\n## ", "\nSee [[nowhere/{n}]].\n\n## ", "dead-link"),
    "a new edge": ("---\n", '---\ncontradicts: "[[{other}]]"\n', "contradiction"),
    "a new alias": ("---\n", "---\naliases: [Other name {n}]\n", None),
    "broken YAML": ("---\n", '---\nnote: "open {n}\n', "bad-frontmatter"),
}


def yardstick(wiki: Path) -> tuple[float, float]:
    """Its wall time and its CPU time."""
    start, used = time.perf_counter(), sum(os.times()[2:4])
    script = Path(__file__).with_name("yardstick.py")
    subprocess.run([sys.executable, script, wiki], check=True, capture_output=True)
    return time.perf_counter() - start, sum(os.times()[2:4]) - used


async def measure(root: Path, rounds: int) -> dict[str, list[tuple[float, float]]]:
    client, published = LanguageClient("benchmark", "1"), asyncio.Queue[types.PublishDiagnosticsParams]()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params))
    environment = os.environ | {"WIKIGRAPH_CACHE_DIR": str(root / "cache")}
    await client.start_io(sys.executable, "-m", "wikigraph", "lsp", env=environment)
    server, times = psutil.Process().children()[0], defaultdict(list)

    @contextmanager
    def timed(name: str) -> Iterator[None]:
        start, used = time.perf_counter(), sum(server.cpu_times()[:2])
        yield
        times[name].append((time.perf_counter() - start, sum(server.cpu_times()[:2]) - used))

    await client.initialize_async(types.InitializeParams(types.ClientCapabilities(), root_uri=root.as_uri()))
    pages = sorted((root / "wiki").glob("*.md"))
    page = next(each for each in pages if "type: analysis" in each.read_text("utf-8"))
    uri, text, version = page.as_uri(), page.read_text("utf-8"), 0
    named = types.TextDocumentIdentifier(uri)
    with timed("opening the first page, no cache"):
        opened = types.TextDocumentItem(uri, "markdown", version, text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(opened))
        await published.get()
    await client.text_document_document_symbol_async(types.DocumentSymbolParams(named))  # It is idle now.
    for number in range(rounds):
        for name, (old, new, rule) in EDITS.items():
            version += 1
            edited = text.replace(old, new.format(n=number, other=pages[-number - 3].stem), 1)
            change = types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(version, uri),
                [types.TextDocumentContentChangeWholeDocument(edited)],
            )
            with timed(f"diagnostics after {name}"):
                client.text_document_did_change(change)
                answer = await published.get()
            assert answer.version == version and rule in (None, *(each.code for each in answer.diagnostics))
            await asyncio.sleep(0.2)
        row, line = next(each for each in enumerate(edited.split("\n")) if "[[" in each[1])
        cursor = types.Position(row, line.index("[[") + 4)
        with timed("completion"):
            await client.text_document_completion_async(types.CompletionParams(named, cursor))
        with timed("hover"):
            await client.text_document_hover_async(types.HoverParams(named, cursor))
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=int, nargs="?", default=10_000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--wiki", type=Path, help="Copy this generated wiki, and make none.")
    parser.add_argument("--no-config", action="store_true", help="As before `wikigraph init`.")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        if options.wiki:
            shutil.copytree(options.wiki, root / "wiki")
        else:
            write_wiki(root / "wiki", options.pages)
        if not options.no_config:
            (root / ".wiki").mkdir()
            (root / ".wiki" / "config.toml").touch()
        y, y_cpu = min(yardstick(root / "wiki") for _ in range(2))
        times = asyncio.run(measure(root, options.rounds))
    print(f"Y is {y:.2f} s, and {y_cpu:.2f} s of CPU. The target for diagnostics is {TARGET} Y.\n")
    print("| Step | Median | In Y | Slowest, in Y | Median CPU, in Y |\n|---|--:|--:|--:|--:|")
    for name, each in times.items():
        wall, cpu = zip(*each, strict=True)
        in_y = (median(wall) / y, max(wall) / y, median(cpu) / y_cpu)
        print(f"| {name} | {median(wall) * 1000:,.0f} ms | {' | '.join(f'{each:.3f}' for each in in_y)} |")


if __name__ == "__main__":
    main()
