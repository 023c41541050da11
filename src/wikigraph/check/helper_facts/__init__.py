"""The private facts that built-in rules and metrics query, in two named graphs that are never exported.

`x:stated` holds the typed edges as their authors wrote them. `x:facts` holds what RDF does not keep, such
as a link's spelling, and what lies outside the pages, such as git dates. A group of facts is worked out
only if some query names it. Each fact belongs to one page or to the whole wiki, and after a change a group
is worked out again for the pages that the change touched, and for those that its `reach` adds.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from datetime import date
from typing import NamedTuple

from wikigraph.base.rdf import Term
from wikigraph.check.helper_facts import (
    attachments,
    edges,
    links,
    losses,
    newer_sources,
    outside,
    pages,
    twins,
)
from wikigraph.check.helper_facts.source import Changed, Source, Triples, X
from wikigraph.graph.compilation import Compilation, Delta

WIKI = ""  # The owner of what is about no one page.
# The other pages whose facts may differ after a change, or None for all. It is asked at every check.
Reach = Callable[[Source, Changed], Iterable[str] | None]


class Group(NamedTuple):
    facts: Callable[[Source], Triples]
    terms: tuple[Term, ...]  # Those that call for it.
    reach: Reach | None = None
    shared: Term | None = None  # The property by which a rule may compare its pages.
    graph: Term = X.facts


_GROUPS = (  # They run in this order, so one may use what an earlier one found.
    Group(pages.problems, tuple(pages.PROBLEMS.values())),
    Group(pages.histories, (X.History,)),
    Group(pages.marks, tuple(pages.MARKS.values())),
    Group(pages.bad_dates, (X.BadDate,)),
    Group(pages.bad_values, (X.BadValue,)),
    Group(pages.required_keys, (X.requiredKey,)),
    Group(pages.unknown_types, (X.UnknownType,)),
    Group(pages.misspelt_keys, (X.MisspeltKey,)),
    Group(pages.empty_sections, (X.EmptySection,)),
    Group(pages.titles, (X.foldedTitle,), shared=X.foldedTitle),
    Group(links.dead_links, (X.DeadLink,), links.with_other_hints, X.target),
    Group(
        links.doubtful_links,
        (X.UnlinkedValue, X.LooseLink, X.AmbiguousLink, X.LostSource),
        links.with_other_hints,
    ),
    Group(losses.lost_pages, (X.LostPage,), losses.with_other_losses, X.target),
    Group(links.anchors, (X.DeadAnchor,), links.with_anchors_into),
    Group(links.backlinks, (X.linkedFromRole, X.listedIn, X.Catalog), links.with_other_backlinks),
    Group(links.reached, (X.Reached, X.Navigation), links.shown_otherwise),
    Group(links.web_links, (X.WebLink,), shared=X.address),
    Group(edges.stated, (X.stated,), graph=X.stated),
    Group(edges.answered, (X.isAnsweredBy,)),
    Group(edges.inverses, (X.Edge, X.inverse)),
    Group(edges.disjoint_terms, (X.disjointClass, X.disjointProperty)),
    Group(edges.clashes, (X.Clash,), edges.with_clashes),
    Group(edges.cycles, (X.Cycle,), edges.on_cycles),
    Group(outside.checksums, (X.Checksum,), outside.with_checksums),
    Group(outside.page_dates, (X.lastChanged, X.ageInDays, X.NewerSources), outside.dated_otherwise),
    Group(outside.file_dates, (X.fileChanged,), lambda source, changed: ()),
    Group(newer_sources.newer_sources, (X.NewerSources,), newer_sources.with_newer_sources),
    Group(twins.twins, (X.Twin,), twins.with_other_twins),
    Group(attachments.unused_files, (X.unusedName,), attachments.with_unused_files),
)


def groups_for(named: Collection[Term]) -> list[Group]:
    return [group for group in _GROUPS if any(term in named for term in group.terms)]


class Changes(NamedTuple):
    owners: dict[Group, set[Term]]
    lost_keys: dict[Group, set[Term]]  # The values of `shared` that those owners had before.


class HelperFacts:
    def __init__(self, compilation: Compilation, today: date) -> None:
        self._source, self.today = Source(compilation, today), today
        self._missed: dict[
            Reach | None, Changed
        ] = {}  # A `reach` remembers, so its groups catch up together.
        self._changes = Changes({}, {})
        self.texts: dict[Group, dict[Term, str]] = {}  # By owner, as N-Quads.
        self._keys: dict[Group, dict[Term, set[Term]]] = defaultdict(dict)
        self._sharers: dict[Group, dict[Term, set[Term]]] = defaultdict(dict)

    def follow(self, delta: Delta) -> None:
        self._source.follow(delta, self._missed.values())

    def take_changes(self) -> Changes:
        """What `refresh` has changed since the last call."""
        changes, self._changes = self._changes, Changes({}, {})
        return changes

    def refresh(self, wanted: Iterable[Group]) -> None:
        """Bring these groups up to date."""
        wanted = set(wanted)
        try:
            for reach in dict.fromkeys(group.reach for group in _GROUPS if group in wanted):
                changed = self._missed.get(reach, Changed())
                more = reach(self._source, changed) if reach else ()
                paths = None if more is None or changed.is_sweeping else changed.pages.union(more)
                for group in (each for each in _GROUPS if each.reach is reach):
                    if group in self.texts and (changed.pages or reach or paths is None):
                        self._work_out(group, paths, changed.gone)
                    elif group in wanted and group not in self.texts:
                        self._work_out(group, None, changed.gone)
                self._missed[reach] = Changed()
        except BaseException:
            self.texts.clear()  # No one knows how far it came, so all is worked out anew.
            raise

    def _work_out(self, group: Group, paths: set[str] | None, gone: set[Term]) -> None:
        source, is_new = self._source.turn_to(paths), group not in self.texts
        lines: dict[Term, list[str]] = defaultdict(list)
        keys: dict[Term, set[Term]] = defaultdict(set)
        owner_of, pages, end = source.owners.get, source.site.paths, f" {group.graph} .\n"
        for s, p, o in group.facts(source):
            owner = s if s in pages else owner_of(s, WIKI)
            lines[owner].append(f"{s} {p} {o}{end}")
            if p == group.shared:
                keys[owner].add(o)
        texts, new = self.texts.setdefault(group, {}), {owner: "".join(each) for owner, each in lines.items()}
        if paths is None:
            owners = texts.keys() | new.keys() | self._keys[group].keys()
        else:
            owners = {WIKI, *gone, *(source.site.iris[path] for path in source.pages)}
        changed = {owner for owner in owners if texts.get(owner) != new.get(owner)}
        for owner in changed:
            if owner in new:
                texts[owner] = new[owner]
            else:
                del texts[owner]
        self._changes.owners.setdefault(group, set()).update({WIKI} if is_new else changed)
        if group.shared:
            lost = self._share(group, owners if is_new else changed, keys)
            self._changes.lost_keys.setdefault(group, set()).update(lost)

    def _share(self, group: Group, owners: set[Term], keys: dict[Term, set[Term]]) -> set[Term]:
        known, sharers, lost = self._keys[group], self._sharers[group], set()
        for owner in owners:
            for key in known.pop(owner, ()):
                lost.add(key)
                sharers[key].remove(owner)
                if not sharers[key]:
                    del sharers[key]
            if owner in keys:
                known[owner] = keys[owner]
                for key in keys[owner]:
                    sharers.setdefault(key, set()).add(owner)
        return lost

    def keys_of(self, group: Group, owners: Iterable[Term]) -> set[Term]:
        return set().union(*(self._keys[group].get(owner, ()) for owner in owners))

    def sharing(self, group: Group, keys: Iterable[Term]) -> set[Term]:
        return set().union(*(self._sharers[group].get(key, ()) for key in keys))
