"""`merge`: one page is folded into another, and what led to it leads there."""

from collections.abc import Iterable
from pathlib import Path

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import WG
from wikigraph.check.helper_facts.twins import naming_title
from wikigraph.edit.draft import Draft
from wikigraph.edit.files import Change
from wikigraph.edit.prose import Replacement
from wikigraph.edit.references import Reference, follow, rooted
from wikigraph.garden.beside import baseline_change, changes_beside, notes_on_old_paths, notes_on_settings
from wikigraph.garden.compare import Difference, notes_on_views, refuse_unless_meant
from wikigraph.garden.entries import without_entries, without_value
from wikigraph.garden.joining import joined
from wikigraph.garden.move import emptied_folders, refuse_if_needed, relinked_pages
from wikigraph.garden.plan import Plan, refuse_if_unfinished
from wikigraph.garden.relink import Relinker, places
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.site import Site
from wikigraph.read.anchors import Anchors
from wikigraph.read.discover import name_of


class _Merger(Relinker):
    """Also takes out what the two pages' becoming one would say twice, or say of a page itself."""

    def __init__(self, site: Site, path: str, into: str) -> None:
        after = site.with_files({site.listing.pages[path]: None})
        super().__init__(site, after, {rooted(site, path): rooted(site, into)})
        self._path, self._into = path, into
        self.dropped: list[str] = []
        self.left: list[str] = []
        self.anchored: list[tuple[str, int, str]] = []  # Page, line and anchor of links into the old page.

    def _must_stay(self, path: str, text: str, reference: Reference) -> bool:
        """A bare name never leads to its own page, and one in a map cannot go by itself."""
        if reference.kind not in ("name", "source") or without_value(text.encode(), reference):
            return False
        return follow(self.before, reference, path).found.path in (self._path, self._into)

    def edits(self, path: str, text: str, references: Iterable[Reference]) -> list[Replacement]:
        site, references = self.before, list(references)
        is_own = path in (self._path, self._into)
        if is_own:
            fixed = [each for each in references if self._must_stay(path, text, each)]
            self.left += [f"`{each.link.target}`" for each in fixed]
            references = [each for each in references if each not in fixed]
        edits = super().edits(path, text, references)
        if path not in site.pages or not (edits or is_own):
            return edits
        data, page = text.encode(), site.pages[path]
        leads = [(each, follow(site, each, path).found) for each in references]
        old, kept = ([each for each, to in leads if to.path == wanted] for wanted in (self._path, self._into))
        self.anchored += [
            (path, each.link.line, to.anchor) for each, to in leads if to.path == self._path and to.anchor
        ]
        keys = {each.value.key for each in kept if each.value}
        spare = [each for each in old + kept * is_own if each.value and (is_own or each.value.key in keys)]
        for each in spare:
            if each.value and (edit := without_value(data, each)):
                edits.append(edit)
                self.dropped += [f"`{each.value.key}: {each.value.text}`"] * is_own
        if site.identify(path, page).role == WG.Index and any(each.kind in ("body", "path") for each in kept):
            edits += without_entries(data, page, old)
        # Of two edits that start at one place, the removal is the longer.
        return [*{edit[0]: edit for edit in sorted(edits, key=lambda each: (each[1], not each[2]))}.values()]


def plan_merge(compilation: Compilation, path: str, into: str) -> Plan:
    """The paths are of pages, from the wiki root. Nothing is written."""
    site, project = compilation.site, compilation.project
    refuse_if_unfinished(project)
    files = [Path(site.listing.pages[each]) for each in (path, into)]
    if files[0].resolve() == files[1].resolve():
        raise WikigraphError(f"{path} cannot be merged into itself. Name another page.")
    for each in (path, into):
        if site.pages[each].is_unreadable:
            raise WikigraphError(f"{each} cannot be read, so it was left alone. See `wikigraph check`.")
    if any(each.rule == "bad-encoding" for each in site.pages[path].problems):
        raise WikigraphError(f"{path} is not UTF-8, so its text could be damaged. Save it as UTF-8.")
    refuse_if_needed(site, [path])
    merger = _Merger(site, path, into)
    draft = Draft(site, relinked_pages(merger))
    old_name = site.link_name(path) if site.flavor.names_pages else name_of(path)
    title, kept_title = naming_title(compilation, path) or old_name, naming_title(compilation, into)
    known = {name_of(into).casefold(), kept_title.casefold()}
    aliases = [each for each in (old_name, title) if each.casefold() not in known]
    text, notes = joined(site, draft.text(into), draft.text(path), title, aliases)
    changes = draft.with_text(into, text).changes
    changes[path] = Change(files[0], draft.change(path, draft.text(path)).before, None)
    after = Draft(site, changes).site
    renamed = {site.iris[path]: after.iris[into]}
    touched, revived = ({name for name, _ in each} for each in (merger.touched, merger.revived))

    def is_meant(each: Difference) -> bool:
        if each.path not in (path, into):
            return each.path in touched | revived and (
                not each.is_edge or (each.path in revived and not each.is_lost)
            )
        # Its sections and its type may give its links other edges, so only `linksTo` must stay.
        is_between = each.value in (site.iris[path], site.iris[into])
        is_respelled = not each.is_edge and (each.path, each.line) in merger.touched  # A full address.
        return each.predicate != WG.linksTo or is_between or is_respelled or not each.is_lost

    result = Compilation(after, reasoner="none")
    notes += refuse_unless_meant(compilation, result, renamed, is_meant)
    if merger.dropped:
        notes.append(
            f"These would lead from the page to itself, and are left out: {', '.join(merger.dropped)}."
        )
    if merger.left:
        notes.append(
            f"These name one of the two pages under a key, and stay as text: {', '.join(merger.left)}."
        )
    shadowing = Anchors(site.pages[into])
    if taken := [(page, line) for page, line, anchor in merger.anchored if shadowing.line_of(anchor)]:
        notes.append(
            f"Both pages have the heading or block that these links name, so they now show that of {into}: "
            f"{places(taken)}. Give one of the two another name."
        )
    loops = [
        (into, link.line)
        for link in result.pages[into].links
        if (found := after.follow(link, into).found).path == into
        and found.kind == "page"
        and not found.anchor
    ]
    if loops:
        notes.append(f"These links lead to the page that they are in: {places(loops)}. Reword those lines.")
    notes += [
        *notes_on_views(compilation, result, {path: into}),
        *notes_on_old_paths(site, result),
        *notes_on_settings(merger, rooted(site, path)),
    ]
    others = [*changes_beside(merger, rooted(site, path)), *baseline_change(merger, renamed)]
    return Plan(
        f"merge {rooted(site, path)} into {rooted(site, into)}",
        [*changes.values(), *others],
        emptied=emptied_folders(compilation, files[0]),
        links=merger.links,
        notes=merger.notes() + notes,
    )
