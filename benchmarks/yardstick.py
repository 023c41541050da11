"""Parse a wiki and throw the result away: `python benchmarks/yardstick.py FOLDER`.

Any tool that reads a wiki has to open each page and parse its YAML and markdown. This does only that, in
one process and with native parsers, so a timing divided by this one can be compared between machines.
It needs pyromark, and PyYAML built with libyaml.
"""

# Start-up is part of the measurement, so this file imports nothing it can do without, argparse included.
import sys
from pathlib import Path

import pyromark
import yaml

OPENING = "---\n"
CLOSING = "\n---\n"


def parse_page(text: str, parser: pyromark.Markdown) -> int:
    """Parse one page's frontmatter and body, and count the body's markdown events."""
    if text.startswith(OPENING):
        frontmatter, _, text = text.removeprefix(OPENING).partition(CLOSING)
        yaml.compose(frontmatter, Loader=yaml.CBaseLoader)
    # Stepping through the events is part of the work: a reader has to visit each one.
    return sum(1 for _event in parser.events_with_range(text))


def main() -> int:
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_dir():
        print("usage: yardstick.py FOLDER (an existing folder of .md pages)", file=sys.stderr)
        return 2
    parser = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_WIKILINKS)
    counts = [parse_page(page.read_text("utf-8"), parser) for page in Path(sys.argv[1]).rglob("*.md")]
    print(f"{len(counts)} pages, {sum(counts)} markdown events")
    return 0


if __name__ == "__main__":
    sys.exit(main())
