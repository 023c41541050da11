"""The text of two pages as one, with nothing of either lost."""

import re
import textwrap
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import DCTERMS, SKOS, WG
from wikigraph.base.text import fold_key, shorten
from wikigraph.edit.frontmatter import with_lines_of_key, with_quotes, with_value
from wikigraph.edit.prose import Replacement, appended, inline, replaced
from wikigraph.graph.identity import is_null
from wikigraph.graph.site import Site
from wikigraph.read.blocks import KEY_LINE, find_blocks
from wikigraph.read.markdown import scan_body, scan_markdown
from wikigraph.read.page import Heading, Value
from wikigraph.read.yaml_repair import quoted, split_keys

_TOP_KEYS = re.compile(r"\A\s*(?:[ \t]*(?:- )?[^\s:]+::(?:[ \t].*)?(?:\n|\Z))+")
_DEFINITION = re.compile(r"(?m)^ {0,3}\[([^\[\]\n]+)\]:[ \t]*(.*)")
_LIST = re.compile(r"""[^:=\n]*[:=]\s*(?:\[(?!\[[^\[\]]*\]\]\s*\Z)|- )""")
_DEEPEST_HEADING = 6


class Joined(NamedTuple):
    text: str
    notes: list[str]


class _Key(NamedTuple):
    name: str
    source: str  # Its lines.
    values: list[Value]


def joined(site: Site, kept: str, other: str, title: str, aliases: Iterable[str]) -> Joined:
    """`other` goes under a heading at the end. Its keys that cannot join those of `kept` are shown there."""
    kept, other = _repaired(site, kept), _repaired(site, other)
    theirs, body = _keys_and_body(site, other)
    notes, left = [], []
    for identity, key in theirs.items():
        mine = _keys_and_body(site, kept)[0].get(identity)
        if identity == DCTERMS.title and key.values[1:] == []:  # It becomes the heading.
            continue
        if (text := _with_key(site, kept, identity, mine, key)) is not None:
            kept = text
            continue
        left.append(key.source)
        now = f"stays {_shown(mine)}" if mine else "could not be added"
        notes.append(
            f"Conflict: `{key.name}` {now}. The other page had {_shown(key)}, which is now in the body."
        )
    have = _keys_and_body(site, kept)[0].get(SKOS.altLabel)
    known = {value.text.casefold() for value in have.values} if have else set()
    new = [
        name for folded, name in {each.casefold(): each for each in aliases}.items() if folded not in known
    ]
    named = _with_values(site, kept, have.name if have else "", new) if new else kept
    if named is None:
        raise WikigraphError(
            "The old name cannot be added to `aliases`. Run `wikigraph fix` on the page first."
        )
    section = _as_section(site, _with_own_labels(site, body, kept), title, left)
    return Joined(appended(named, section), notes)


def _repaired(site: Site, text: str) -> str:
    """Only valid YAML can take more values."""
    for problem in site.parse(text).problems:
        text = with_quotes(text, problem.line, site.project.config.limits) or text
    return text


def _items(value: Value) -> list[str]:
    """`[[a]], [[b]]` is two."""
    names = re.findall(r"!?\[\[.*?\]\]", value.text) if value.only_links else []
    return names if names and len(names) == len(value.links) else [value.text]


def _shown(key: _Key) -> str:
    return f"'{shorten(', '.join(value.text for value in key.values), 80)}'"


def _keys_and_body(site: Site, text: str) -> tuple[dict[Hashable, _Key], str]:
    """By what each key means, so that `alias` meets `aliases`."""
    blocks, body = find_blocks(text), text
    sources: list[tuple[int, list[str]]] = []
    for block in reversed(blocks):
        body = body[: block.start] + body[block.end :]
        lines = textwrap.dedent(block.text)
        is_yaml = block.language == "yaml"
        keys = split_keys(lines) if is_yaml else [(0, lines.removesuffix("\n").split("\n"))]
        sources += [(block.line + index, each) for index, each in keys]
    if _has_top_keys(site, text) and (top := _TOP_KEYS.match(text)):
        body, sources = text[top.end() :], [(n, [line]) for n, line in enumerate(top[0].split("\n"), 1)]
    values, found = site.parse(text).values, dict[Hashable, _Key]()
    for first, own in sorted(sources):
        source = "\n".join(own).strip("\n")
        inside = [value for value in values if first <= value.line < first + len(own)]
        key_line = "\n" not in source and KEY_LINE.match(source)  # Else a comment, or a map with no values.
        blank = key_line[0][:-1].strip() if key_line else source
        for name in dict.fromkeys(value.key for value in inside) or [blank] * bool(source):
            known = site.project.vocabulary.keys.get(fold_key(name))
            identity = known.term if known else fold_key(name)
            key = _Key(name, source, [each for each in inside if each.key == name and not is_null(each)])
            if earlier := found.get(identity):
                key = _Key(earlier.name, f"{earlier.source}\n{source}", earlier.values + key.values)
            found[identity] = key
    return found, body


def _has_top_keys(site: Site, text: str) -> bool:
    return site.flavor.syntax.inline_keys == "top" and not find_blocks(text)


def _with_key(site: Site, text: str, identity: Hashable, mine: _Key | None, theirs: _Key) -> str | None:
    """None for a conflict."""
    have = {(value.subkey, item) for value in (mine.values if mine else ()) for item in _items(value)}
    new = [item for value in theirs.values for item in _items(value) if (value.subkey, item) not in have]
    if mine and not new:
        return text
    is_nested = any(value.subkey for value in theirs.values + (mine.values if mine else []))
    if not _has_top_keys(site, text) and (not mine or is_nested):
        edited = with_lines_of_key(site.project, text, mine.name if mine else "", theirs.source)
        if edited or is_nested:
            return edited
    known = site.project.vocabulary.keys.get(fold_key(theirs.name))
    takes_many = (
        identity in (SKOS.altLabel, WG.tag)
        or (known and known.is_edge)
        or any(
            _LIST.match(each.source) or any(v.links for v in each.values) for each in (mine, theirs) if each
        )
    )
    if mine and mine.values and not takes_many:
        return None
    texts = list(dict.fromkeys(new))
    return _with_values(site, text, (mine or theirs).name, texts) if texts else None


def _with_values(site: Site, text: str, key: str, values: list[str]) -> str | None:
    """With no `key`, they are aliases."""
    if not _has_top_keys(site, text):
        as_list = "\n  - ".join(["aliases:", *map(quoted, values)])  # Obsidian reads no other form.
        listed = None if key else with_lines_of_key(site.project, text, "", as_list)
        return listed or with_value(site.project, text, key or "aliases", *values)
    key, top = key or "alias", _TOP_KEYS.match(text)
    is_list = fold_key(key) in ("alias", "aliases", "tags")
    items = ", ".join(f"[[{each}]]" if is_list and "," in each else each for each in values)
    if not top:
        return f"{key}:: {items}\n\n{text}"
    if line := re.search(rf"(?m)^[ \t-]*{re.escape(key)}::(.*)", top[0]):
        return f"{text[: line.end()].rstrip()}{',' * bool(line[1].strip())} {items}{text[line.end() :]}"
    indent = "  " * top[0].lstrip().startswith("- ")
    return f"{top[0].rstrip()}\n{indent}{key}:: {items}\n{text[top.end() :]}"


def _with_own_labels(site: Site, body: str, kept: str) -> str:
    """A footnote or a definition whose label the other page has too gets a new one."""
    taken = {found[1].casefold(): found[2] for found in _DEFINITION.finditer(kept)}
    own = {found[1].casefold(): found[2] for found in _DEFINITION.finditer(body)}
    for label in sorted(
        each for each in own if each in taken and (each[0] == "^" or own[each] != taken[each])
    ):
        number = next(n for n in range(2, len(taken) + len(own) + 3) if f"{label}-{n}" not in taken | own)
        data, suffix = body.encode(), f"-{number}"
        is_prose = scan_body(data, site.flavor.syntax)[1]
        ends = {link.end for link in site.parse(body).links if link.manner == "reference"}
        edits: list[Replacement] = []
        for use in re.finditer(rb"(?i)\[(%s)\](\[\]|\]|:)?" % re.escape(label.encode()), data):
            is_full = data[use.start() - 1 : use.start()] == b"]" and not use[2]
            if (
                use[2] == b":"
                or (is_full and use.end() in ends)
                or (label[0] == "^" and is_prose(use.start()))
            ):
                edits.append((use.end(1), use.end(1), suffix))
            elif use.end() in ends:
                edits.append(
                    (use.start() - (use[2] == b"]"), use.end(), f"[{use[1].decode()}][{label}{suffix}]")
                )
        body = replaced(body, edits)
    return body


def _as_section(site: Site, body: str, title: str, keys: list[str]) -> str:
    """Its headings go one level down, and keep their text, so links to them still work."""
    body = body.strip("\n") + "\n"
    headings = scan_markdown(body, site.flavor.syntax)[1]
    own = next((each for each in headings[:1] if (each.start, each.level) == (0, 1)), None)
    lowered = [_lowered(body.encode(), each) for each in headings if each.level < _DEEPEST_HEADING]
    shown = ""
    if keys:
        source = "\n".join(dict.fromkeys(keys))
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", source)))
        shown = f"\nBefore the merge, this page had:\n\n{fence}\n{source}\n{fence}\n"
    if own and own.text == title:
        return replaced(body, [*lowered, (own.end, own.end, shown)])
    bullet = "- " * (site.flavor.syntax.inline_keys == "top")
    return f"{bullet}## {inline(title)}\n{shown}\n{replaced(body, lowered)}".rstrip("\n") + "\n"


def _lowered(data: bytes, heading: Heading) -> Replacement:
    written = data[heading.start : heading.end].decode()
    if written.startswith("#"):
        return heading.start, heading.start + 1, "##"
    text = " ".join(written.rstrip().rpartition("\n")[0].split())  # It is underlined.
    return heading.start, heading.end, f"{'#' * (heading.level + 1)} {text}\n"
