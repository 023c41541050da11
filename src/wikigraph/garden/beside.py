"""Files beside the pages that name them: canvases, the project's README, a site's menu and the baseline."""

import json
import re
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import suppress
from copy import copy
from itertools import groupby
from pathlib import Path
from posixpath import basename, normpath, relpath
from urllib.parse import unquote

import yaml

from wikigraph.base.rdf import Term
from wikigraph.base.text import counted, read_text
from wikigraph.check.baseline import baseline_bytes, configured_baseline, read_baseline
from wikigraph.edit.files import Change, TextFile, bytes_of, changed_meanwhile, read_file
from wikigraph.edit.prose import replaced
from wikigraph.edit.references import Reference
from wikigraph.flavors.mkdocs import YAML_FILES, ZENSICAL_FILE, MkDocs
from wikigraph.garden.entries import without_menu_item
from wikigraph.garden.relink import Relinker, places
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display
from wikigraph.graph.iris import missing_iri
from wikigraph.graph.navigation import AGENT_IMPORT
from wikigraph.graph.site import Site
from wikigraph.read.discover import name_of, relative_path
from wikigraph.read.markdown import scan_markdown
from wikigraph.read.page import Link, Unreadable
from wikigraph.read.yaml_repair import compose, quoted

_AFTER_PATH = re.compile(r"#.*|(?<![^/])[^/*]*+\*.*")
_WIKILINK_NAME = re.compile(r"\[\[(?:[^\[\]|#]*/)?([^\[\]|#/]++)(?:\]\]|[|#])")
_QUOTED = re.compile(r"""\"([^"]*+)"|'([^']*+)'""")
_CARD = re.compile(r'"(file|text|background)"\s*:\s*("(?:[^"\\]|\\.)*+")')


def changes_beside(relinker: Relinker, dropped: str = "") -> Iterator[Change]:
    """`dropped` is a page that leaves the menu."""
    site = relinker.before
    for file, path in _documents(site):
        old, edit = read_text(file), _canvas if path.endswith(".canvas") else _markdown
        if (text := edit(relinker, path, old)) != old:
            yield _changed(site, file, old, text)
    if (menu := _menu_file(site)) and (text := _menu(relinker, old := read_text(menu), dropped)) != old:
        yield _changed(site, menu, old, text)


def notes_on_settings(relinker: Relinker, dropped: str = "") -> Iterator[str]:
    """What a path means to a theme or a plugin is not known, so it is only pointed out."""
    site = relinker.before
    menu = _menu_file(site) or site.flavor.home / ZENSICAL_FILE
    if menu.name != ZENSICAL_FILE:
        text = _menu(copy(relinker), read_text(menu), dropped)  # A copy, as that counts the links.
        named = _setting_places(site, text)
    elif isinstance(site.flavor, MkDocs) and menu.is_file():
        named = _quoted_places(site, read_text(menu), site.flavor.docs)
    else:
        return
    lines = sorted({line for line, place in named if place in relinker.moved})
    runs = ([line for _, line in run] for _, run in groupby(enumerate(lines), lambda each: each[1] - each[0]))
    if where := ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs):
        yield f"{menu.name} keeps an old path on {counted(len(lines), 'line')}: {where}. Edit that by hand."


def notes_on_old_paths(before: Site, after: Compilation) -> Iterator[str]:
    """Where a path that is gone is not rewritten."""
    yield from _notes_on_code(before, after)
    yield from _notes_on_neighbours(before, after.site)


def _notes_on_code(before: Site, after: Compilation) -> Iterator[str]:
    """A path or a link in code may be an example, so outside an index and a log it is only pointed out."""
    site = after.site
    gone = before.listing.pages.keys() - site.listing.pages.keys()
    names, found = set(map(basename, gone)), []
    for path, page in after.pages.items():
        for mark in page.marks:
            if mark.kind == "path" and basename(mark.text) in names:
                link = Link(mark.text, mark.line, "markdown")
                was, now = (each.follow(link, path).found for each in (before, site))
                is_history = after.statements.identities[path].is_history
                if was.path in gone and not was.tied and now.kind == "missing" and not is_history:
                    found.append((path, mark.line))
    found += _wikilinks_in_code(after, {name_of(path) for path in gone})
    if found:
        yield f"The old path still stands in code: {places(found)}. Edit that by hand."


def _wikilinks_in_code(after: Compilation, names: set[str]) -> Iterator[tuple[str, int]]:
    """Some agents write every link so. Any other link to a name that is gone has been rewritten."""
    site = after.site
    dead = {name.casefold() for name in names if site.resolver.link(name, "").kind == "missing"}
    for path, page in after.pages.items() if dead else ():
        is_history = after.statements.identities[path].is_history
        if page.is_unreadable or is_history or "`" not in (text := site.text(path)):
            continue
        for line, words in enumerate(text.casefold().split("\n"), 1):
            if "[[" in words and not dead.isdisjoint(_WIKILINK_NAME.findall(words)):
                yield path, line


def _notes_on_neighbours(before: Site, after: Site) -> Iterator[str]:
    """Such a file, as an agent's instructions are, is not the wiki's to edit."""
    root, up, found = before.project.root, "../" * before.files.wiki_prefix.count("/"), []
    for file in (each for each in root.glob("*.md") if up and each.is_file() and each.name != "README.md"):
        text = read_text(file)
        lines = enumerate(text.split("\n"), 1)
        imports = (Link(name, at, "markdown") for at, line in lines for name in AGENT_IMPORT.findall(line))
        for link in (*scan_markdown(text, before.flavor.syntax)[0], *imports):
            was, now = (each.follow(link, up + file.name).found.kind for each in (before, after))
            if was != now == "missing":
                found.append((file.name, link.line))
    if found:
        yield f"Links outside the wiki keep the old path: {places(found)}. Edit that by hand."


def places_beside(site: Site, place: str) -> set[tuple[str, int]]:
    """The lines of the menu and of canvases that hold this path, which is from the project root."""
    found = set()
    if menu := _menu_file(site):
        entries = _menu_entries(site, read_text(menu))
        found |= {(menu.name, node.start_mark.line + 1) for node, each, _ in entries if each == place}
    for file, path in _documents(site):
        text = read_text(file) if path.endswith(".canvas") else ""
        for card in _CARD.finditer(text):
            if card[1] == "file" and place in _card_places(site, _string(card[2])):
                found.add((path, text.count("\n", 0, card.start()) + 1))
    return found


def _changed(site: Site, file: Path, old: str, new: str) -> Change:
    if (found := read_file(site.project, file)).text != old:
        raise changed_meanwhile(file)
    return found.changed_to(new)


def _string(written: str) -> str:
    """Empty if it is no valid JSON, or no valid text."""
    try:
        return str(json.loads(written)).encode().decode()
    except ValueError:
        return ""


def _documents(site: Site) -> Iterator[tuple[Path, str]]:
    """Canvases and the project's README, each with its path from the wiki root."""
    files = site.files
    readme = files.at("README.md") if files.wiki_prefix else None
    for path in [*(each for each in files.paths if each.endswith(".canvas")), *filter(None, [readme])]:
        if (file := files.on_disk(path)) and file.is_file():
            yield file, relpath("/" + path, "/" + files.wiki_prefix)


def _markdown(relinker: Relinker, path: str, text: str) -> str:
    links = scan_markdown(text, relinker.before.flavor.syntax)[0]
    return replaced(text, relinker.edits(path, text, map(Reference, links)))


def _canvas(relinker: Relinker, path: str, text: str) -> str:
    def card(found: re.Match[str]) -> str:
        old = _string(found[2])
        new = _markdown(relinker, path, old) if found[1] == "text" else _card_file(relinker, old)
        written = json.dumps(new, ensure_ascii="\\u" in found[2])
        return found[0] if new == old else found[0].removesuffix(found[2]) + written

    return _CARD.sub(card, text)


def _card_places(site: Site, written: str) -> dict[str, Path]:
    """What a card's path may mean, and from which folder. Obsidian writes it from the vault's root."""
    tops = (site.project.root, site.project.wiki, site.flavor.home)
    return {
        relative_path(top / written, site.project.root): top
        for top in tops
        if written and "\0" not in written
    }


def _card_file(relinker: Relinker, written: str) -> str:
    site = relinker.before
    for place, top in reversed(_card_places(site, written).items()):
        if new := relinker.moved.get(place):
            relinker.links += 1
            return relative_path(site.project.root / new, top)
    return written


def _menu_file(site: Site) -> Path | None:
    names = YAML_FILES if isinstance(site.flavor, MkDocs) else ()
    return next((each for name in names if (each := site.flavor.home / name).is_file()), None)


def _settings(site: Site, text: str) -> tuple[dict[str, yaml.Node], Path]:
    """With the folder of the pages."""
    assert isinstance(site.flavor, MkDocs)
    root = None
    with suppress(yaml.YAMLError, Unreadable):  # The flavor has said so.
        root = compose(text)
    top = {key.value: value for key, value in root.value} if isinstance(root, yaml.MappingNode) else {}
    return top, site.flavor.docs


def _setting_places(site: Site, text: str) -> Iterator[tuple[int, str]]:
    """Each line's paths, as meant from the pages' folder or the file's own. Of a pattern, its folder."""
    top, docs = _settings(site, text)
    pending, seen = list(top.values()), set()
    while pending:
        if id(node := pending.pop()) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, yaml.MappingNode):
            # A redirect is from an old address on purpose.
            pairs = (pair for pair in node.value if pair[0].value != "redirect_maps")
            pending += [each for pair in pairs for each in pair]
        elif isinstance(node, yaml.SequenceNode):
            pending += node.value
        else:
            first = node.start_mark.line + 1 + (getattr(node, "style", None) == "|")
            for line, written in enumerate(node.value.split("\n"), first):
                name = _AFTER_PATH.sub("", written).strip("!/ ")
                for base in (docs, site.flavor.home) if name and re.search("[./]", written) else ():
                    yield line, normpath(relative_path(base / name, site.project.root))


def _quoted_places(site: Site, text: str, docs: Path) -> Iterator[tuple[int, str]]:
    for line, words in enumerate(text.split("\n"), 1):
        for parts in () if words.lstrip().startswith("#") else _QUOTED.findall(words):
            if name := "".join(parts).partition("#")[0]:
                yield line, normpath(relative_path(docs / name, site.project.root))


def _menu_entries(site: Site, text: str) -> Iterator[tuple[yaml.Node, str, Callable[[str], str]]]:
    """Each path in `nav` and each redirect's target: its node, its place, and how to write another."""
    top, docs = _settings(site, text)
    pending = [(top[key], key != "plugins") for key in ("nav", "pages", "plugins") if key in top]
    seen = set()
    while pending:
        node, is_path = pending.pop()
        if id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, yaml.MappingNode):
            pending += [(value, is_path or key.value == "redirect_maps") for key, value in node.value]
        elif isinstance(node, yaml.SequenceNode):
            pending += [(each, is_path) for each in node.value]
        elif is_path and (name := node.value.partition("#")[0]):
            lead, tail = "./" * name.startswith("./"), node.value[len(name.rstrip("/")) :]

            def spell(place: str, lead: str = lead, tail: str = tail) -> str:
                return lead + relative_path(site.project.root / place, docs) + tail

            yield node, normpath(relative_path(docs / unquote(name), site.project.root)), spell


def _menu(relinker: Relinker, text: str, dropped: str) -> str:
    edits, entries = [], list(_menu_entries(relinker.before, text))
    into = relinker.moved.get(dropped)
    for node, place, spell in entries:
        if place != dropped and place not in relinker.moved:
            continue
        start, end = (len(text[: mark.index].encode()) for mark in (node.start_mark, node.end_mark))
        is_spare = place == dropped and (not into or any(each == into for _, each, _ in entries))
        if is_spare and (line := without_menu_item(text.encode(), start, end)):
            edits.append(line)
        elif new := relinker.moved.get(place):
            written, quote = spell(new), text[node.start_mark.index]
            if quote == "'":
                written = "'" + written.replace("'", "''") + "'"
            elif quote == '"' or not re.fullmatch(r"[\w.][\w ./()-]*(?:#[\w-]+)?", written):
                written = quoted(written)
            edits.append((start, end, written))
    relinker.links += len(edits)
    return replaced(text, edits)


def baseline_change(relinker: Relinker, renamed: Mapping[Term, Term], gone: str = "") -> list[Change]:
    """The accepted findings follow their pages, and what they are about."""
    site, project = relinker.before, relinker.before.project
    file = configured_baseline(project) or project.policy_folder / "baseline.json"
    if not file.is_file():
        return []
    name = Display(Compilation(site)).stable_name
    names = {name(iri): name(renamed.get(iri, iri)) for iri in (*site.paths, *renamed)}
    dead = {
        (path, name(missing_iri(project.base, old))): name(missing_iri(project.base, new))
        for (path, old), new in relinker.dead.items()
    }
    found, before = TextFile(file, bytes_of(file)), read_baseline(file)
    after: Counter[tuple[str, str, str]] = Counter()
    for (rule, path, subject), count in before.items():
        if not gone or path != gone:
            about = " ".join(
                dead.get((path, each)) or names.get(each, each) for each in _parts(subject, names)
            )
            after[rule, path and relinker.new_path(path), about] += count
    return [found.changed_to(baseline_bytes(after).decode())] if after != before else []


def _parts(subject: str, names: Container[str]) -> Iterator[str]:
    """A subject is names with spaces between them, and a name may have spaces too."""
    words = subject.split(" ")
    while words:
        count = next((n for n in range(len(words), 1, -1) if " ".join(words[:n]) in names), 1)
        yield " ".join(words[:count])
        del words[:count]
