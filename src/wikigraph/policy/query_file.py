"""A `.rq` file: SPARQL under a header of comments."""

import re
from pathlib import Path

import msgspec

from wikigraph.base.errors import error_in
from wikigraph.base.text import read_text
from wikigraph.policy.layers import is_built_in

_HEADER = re.compile(r"#\s*([A-Za-z]+(?:\.[\w-]+)?):[ \t]*(.*)")
_PARAMETER = re.compile(r"\??(\w+)\s*(?:=\s*(.*))?")
_KEYS = {"severity", "message", "help", "param", "description", "once", "unless", "history"}
# In a query of the user's, a comment that starts with one of these stays a comment.
_OUR_KEYS = {
    "scope",
    "habit",
    "group",
    "given",
    "hook",
    "unsure",
    "meant",
    "doubted",
    "listed",
    "shown",
    "toolless",
    "serves",
    "ci",
}


class QueryFile(msgspec.Struct, frozen=True):
    file: Path
    text: str
    header: dict[str, str]
    header_lines: dict[str, int]
    parameters: dict[str, str | None]  # None if there is no default.
    prose: str  # The header's other comment lines.

    @property
    def name(self) -> str:
        return self.file.stem

    @property
    def description(self) -> str:
        return self.header.get("description") or " ".join(self.prose.partition("\n\n")[0].split())


def load_query_file(file: Path) -> QueryFile:
    return parse_query_file(read_text(file), file)


def parse_query_file(text: str, file: Path) -> QueryFile:
    header: dict[str, str] = {}
    lines: dict[str, int] = {}
    parameters: dict[str, str | None] = {}
    prose: list[str] = []
    keys = _KEYS | _OUR_KEYS if is_built_in(file) else _KEYS | {"given", "hook"}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.upper().startswith(("PREFIX", "BASE")) or not line:
            continue
        if not line.startswith("#"):
            break
        entry = _HEADER.fullmatch(line)
        if (
            entry
            and entry[1].islower()
            and entry[1].partition(".")[0] not in keys
            and not line.startswith("#    ")
        ):
            _refuse_typo(file, number, entry[1].partition(".")[0])
        if not entry or (key := entry[1].lower()).partition(".")[0] not in keys or line.startswith("#    "):
            prose.append(line[1:].removeprefix(" "))
        elif key != "param":
            header[key], lines[key] = entry[2], number
        elif parameter := _PARAMETER.fullmatch(entry[2]):
            parameters[parameter[1]] = parameter[2]
        else:
            raise error_in(file, number, "write a parameter as '# param: days = 90'.")
    return QueryFile(file, text, header, lines, parameters, "\n".join(prose).strip("\n"))


def _refuse_typo(file: Path, line: int, key: str) -> None:
    """`# severty: error` would leave a warning, and CI green."""
    from difflib import get_close_matches

    if near := get_close_matches(key, _KEYS, n=1, cutoff=0.8):
        raise error_in(file, line, f"there is no header '{key}'. Did you mean '{near[0]}'?")
