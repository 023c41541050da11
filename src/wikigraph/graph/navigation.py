"""What leads to a page besides other pages' links: its tool, a canvas, a Base, a README or its name."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from wikigraph.base.rdf import PRIVATE, WG
from wikigraph.base.text import fold_key, fold_name
from wikigraph.flavors.flavor import Flavor, setting, texts
from wikigraph.graph.other_files import OtherFiles
from wikigraph.graph.resolve import Resolver
from wikigraph.graph.tags import tags_of
from wikigraph.policy.vocabulary import Vocabulary
from wikigraph.read.data import plain_yaml
from wikigraph.read.dates import parse_date
from wikigraph.read.discover import folder_of, name_of
from wikigraph.read.page import Page

SUFFIXES = (".canvas", ".base")
_FRONT_PAGES = ("README.md", "readme.md", "Readme.md", "AGENTS.md", "CLAUDE.md")
AGENT_IMPORT = re.compile(r"(?<!\S)@([\w./-]+\.md)\b")  # An agent loads such a file with its instructions.
# Whether a page meets a condition of a Base, or None for one that we cannot tell.
_Filter = Callable[[str, Page], bool] | None
_CALL = re.compile(r"""(?:list\()?(?:note\.)?([\w. -]+?)\)?(?:\.(\w+)\(|\s*==\s*)((?:link\()?["'].*)""")


class Navigation:
    def __init__(self, flavor: Flavor, vocabulary: Vocabulary, files: OtherFiles, root: Path) -> None:
        self._flavor, place = flavor, flavor.place
        self._keys = set(map(fold_key, vocabulary.texts(WG.Page, PRIVATE.navigationKey)))
        self._names = vocabulary.name_pattern(WG.Page, PRIVATE.standaloneName)
        self._folders = vocabulary.name_pattern(WG.Page, PRIVATE.standaloneFolder)
        self._links: list[tuple[str, str]] = []  # Each target, and the folder that it is written in.
        self._filters: list[Callable[[str, Page], bool]] = []
        for path in files.paths:
            if path.endswith(SUFFIXES) and (file := files.on_disk(path)):
                if path.endswith(".canvas"):
                    self._links += [(each, "") for each in place.settings(file, _canvas_targets) or ()]
                elif found := place.settings(file, _base_filter):
                    self._filters.append(found)
        for name in _FRONT_PAGES if files.wiki_prefix else ():
            up = "../" * files.wiki_prefix.count("/")
            self._links += [(each, up) for each in place.settings(root / name, _targets) or ()]

    def linked(self, resolver: Resolver) -> set[str]:
        """The pages on canvases, and in the project's README and its instructions for agents."""
        found = (resolver.link(target, folder) for target, folder in self._links)
        return {path for each in found if each.kind == "page" for path in (each.path, *each.tied)}

    def lists(self, path: str, page: Page) -> bool:
        """Whether a page can be found, or need not be, whatever links to it."""
        name = name_of(path)
        return bool(
            self._flavor.reaches(path, page)
            or self._names.match(name)
            or (name[:1].isdecimal() and parse_date(name.replace("_", "-")))
            or any(map(self._folders.match, folder_of(path).split("/")))
            or any(fold_key(value.key) in self._keys and value.text for value in page.values)
            or any(matches(path, page) for matches in self._filters)
        )


def _targets(text: str) -> list[str]:
    from wikigraph.read.markdown import scan_markdown

    links = scan_markdown(text.encode(errors="replace").decode())[0]
    return [link.target for link in links if link.form != "url"] + AGENT_IMPORT.findall(text)


def _canvas_targets(text: str) -> list[str]:
    nodes = setting(json.loads(text or "{}"), "nodes")
    cards = nodes if isinstance(nodes, list) else ()
    written = [target for card in cards for each in texts(setting(card, "text")) for target in _targets(each)]
    return written + [file for card in cards for file in texts(setting(card, "file"))]


def _base_filter(text: str) -> _Filter:
    base = plain_yaml(text)
    views = setting(base, "views")
    any_view = {"or": [setting(each, "filters") for each in views]} if isinstance(views, list) else None
    return _filter({"and": [setting(base, "filters"), any_view]})


def _filter(written: object) -> _Filter:
    """What we cannot tell narrows nothing, and a Base of which we can tell nothing lists no page."""
    if isinstance(written, str):
        return _condition(written.strip())
    if isinstance(every := setting(written, "and"), list):
        known = list(filter(None, map(_filter, every)))
        return (lambda path, page: all(each(path, page) for each in known)) if known else None
    if (
        isinstance(some := setting(written, "or"), list)
        and some
        and None not in (options := list(map(_filter, some)))
    ):
        return lambda path, page: any(each and each(path, page) for each in options)
    return None


def _condition(text: str) -> _Filter:
    call = _CALL.fullmatch(text[:1000])
    if not call or "&&" in text or "||" in text:
        return None
    key, function = fold_key(call[1]), call[2] or "=="
    wanted = {fold_name(each).strip("/#") for each in re.findall(r"""["']([^"']*)["']""", call[3])}
    if (key, function) in (("file", "inFolder"), ("file.folder", "=="), ("file.folder", "startsWith")):
        return lambda path, _: any(f"/{each}/" in "/" + fold_name(path) for each in wanted)
    if (key, function) == ("file", "hasTag") or key == "file.tags":
        key = "tags"
    elif key.startswith(("file", "this", "formula")) or function not in ("==", "contains", "containsAny"):
        return None
    return lambda _, page: not wanted.isdisjoint(map(fold_name, _values(page, key)))


def _values(page: Page, key: str) -> Iterator[str]:
    for value in page.values:
        if fold_key(value.key) == key:
            yield from [name_of(link.target) for link in value.links] or [value.text.lstrip("#")]
    if key == "tags":
        yield from tags_of(page)
