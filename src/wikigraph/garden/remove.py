"""`rm`: a page goes, if nothing links to it or the links become text."""

import re
from collections.abc import Iterable
from pathlib import Path

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import WG
from wikigraph.base.text import counted
from wikigraph.edit.draft import Draft
from wikigraph.edit.files import read_file
from wikigraph.edit.prose import Replacement, replaced
from wikigraph.edit.references import Reference, Spelled, follow, place_of, rooted
from wikigraph.garden.beside import baseline_change, changes_beside, notes_on_old_paths, places_beside
from wikigraph.garden.compare import Difference, refuse_unless_meant
from wikigraph.garden.entries import line_around, without_entries, without_listed, without_value
from wikigraph.garden.move import emptied_folders, once_each, refuse_if_needed
from wikigraph.garden.plan import Plan, refuse_if_unfinished
from wikigraph.garden.relink import Relinker
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.site import Site
from wikigraph.read.page import Link

_MOST_NAMED = 50
_LABEL = re.compile(r"(?s)!?\[(.*)\](?:\(.*\)|\[[^\[\]]*\])|!?\[(.*)\]")


class _Unlinker(Relinker):
    """Turns the links to one page into text, and keeps what all others mean."""

    def __init__(self, before: Site, after: Site, page: str) -> None:
        super().__init__(before, after, {})
        self.gone = rooted(before, page)
        self.linking: set[tuple[str, int]] = set()

    def edits(self, path: str, text: str, references: Iterable[Reference]) -> list[Replacement]:
        site, others, found = self.before, list[Reference](), list[Reference]()
        for each in references:
            is_to_page = place_of(site, follow(site, each, path).found) == self.gone
            (found if is_to_page else others).append(each)
        edits = super().edits(path, text, others)
        if not found:
            return edits
        page, spelled = site.pages.get(path), Spelled(text)
        identity = page and site.identify(path, page)
        self.touched |= {(path, each.link.line) for each in found}
        if identity and identity.is_history:  # A log says what was, so it may name what is gone.
            return edits
        self.linking |= {
            (path, each.link.line) for each in found if each.link.end or not each.link.target_end
        }
        self.links += len(found)
        if page and identity and identity.role == WG.Index:
            edits += without_entries(spelled.data, page, found)
        return edits + [edit for each in found for edit in self._as_text(spelled, each)]

    def _as_text(self, spelled: Spelled, reference: Reference) -> list[Replacement]:
        link, data = reference.link, spelled.data
        if reference.kind in ("implied", "path"):
            return []
        # As text, a name under an edge's key would be a finding, or an edge to a namesake.
        if dropped := without_value(data, reference) or (link.key and without_listed(data, link)):
            return [dropped]
        if link.manner == "html":
            closer = re.compile(rb"(?i)</a>").search(data, link.end)
            return [(link.start, link.end, ""), *([(*closer.span(), "")] if closer else [])]
        edits = [(*line_around(data, link.target_start), "")] if link.manner == "reference" else []
        if link.end and data[link.start : link.start + 1] in b"![":
            edits.append((link.start, link.end, _label(link, data[link.start : link.end].decode())))
        return edits


def _label(link: Link, written: str) -> str:
    if link.form == "wiki":
        return link.target if link.is_embed else link.label or link.target
    if written.startswith("[[") and written.endswith("]]"):
        return written[2:-2].rpartition("|")[2]
    found = _LABEL.fullmatch(written)
    return (found[1] or found[2] or "") if found else written


def plan_removal(compilation: Compilation, path: str, *, unlink: bool = False) -> Plan:
    """`path` is a page's, from the wiki root. Nothing is written."""
    site, project = compilation.site, compilation.project
    refuse_if_unfinished(project)
    refuse_if_needed(site, [path])
    if len(site.listing.pages) == 1:
        raise WikigraphError(f"{path} is the wiki's only page, so it was left alone.")
    file = site.listing.pages[path]
    unlinker, draft = _Unlinker(site, site.with_files({file: None}), path), Draft(site)
    edited = {}
    for other, page in site.pages.items():
        text = site.text(other)
        if other != path and (edits := unlinker.edits(other, text, unlinker.references(other, page, text))):
            edited[other] = replaced(text, edits)
    others = list(changes_beside(unlinker, dropped=unlinker.gone))
    unlinker.linking |= (cards := places_beside(site, unlinker.gone))
    if unlinker.linking and not unlink:
        names = sorted({name for name, _ in unlinker.linking})
        first = [min(each for each in unlinker.linking if each[0] == name) for name in names[:_MOST_NAMED]]
        more = f" and {len(names) - len(first):,} more" * (len(names) > len(first))
        raise WikigraphError(
            f"{path} is linked from {counted(len(names), 'file')}, so it was left alone: "
            f"{', '.join(f'{name}:{line}' for name, line in first)}{more}. "
            "Pass --unlink to turn the links into text, or fold it into another page with `wikigraph merge`."
        )
    changes = once_each(site, {other: draft.change(other, text) for other, text in edited.items()})
    after = site.with_files({str(each.file): each.after for each in changes.values()} | {file: None})
    gone, touched = site.iris[path], {name for name, _ in unlinker.touched}
    logs = {
        name for name in touched & site.pages.keys() if compilation.statements.identities[name].is_history
    }

    def is_meant(each: Difference) -> bool:
        if each.path == path or each.value == gone or (each.path in logs and not each.is_lost):
            return True
        return each.path in touched and not each.is_edge

    result = Compilation(after, reasoner="none")
    notes = [*refuse_unless_meant(compilation, result, {}, is_meant), *notes_on_old_paths(site, result)]
    notes += [
        f"{name} still has a card for the page. Delete it there."
        for name, _ in cards
        if name.endswith(".canvas")
    ]
    removal = read_file(project, Path(file)).removed()
    return Plan(
        f"delete {unlinker.gone}",
        [*changes.values(), *others, *baseline_change(unlinker, {}, gone=path), removal],
        emptied=emptied_folders(compilation, Path(file)),
        links=unlinker.links,
        notes=unlinker.notes() + notes,
    )
