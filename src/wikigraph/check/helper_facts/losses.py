"""Helper facts about the pages that git once had, where no warning of a dead link would name them."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from wikigraph.base.rdf import Term
from wikigraph.check.helper_facts.source import Changed, Source, Triples, X
from wikigraph.graph.stating.record import Note
from wikigraph.history.lost_files import LostFiles
from wikigraph.read.discover import is_left_out, is_page_name, pattern_matcher


def lost_pages(source: Source) -> Triples:
    for path in source.pages:
        for line, target, former in source.now["lost"].get(path, ()):
            yield from source.place(X.LostPage, path, line, (X.target, target), former=former)


def with_other_losses(source: Source, _: Changed) -> Iterable[str]:
    """A commit changes what git has seen, and no file."""
    site, identities = source.site, source.compilation.statements.identities
    named, is_excluded = LostFiles(site).named, pattern_matcher(site.excluded)

    @cache
    def former_page(name: str) -> str:
        path = named(name)
        return path if is_page_name(path) and not is_left_out(path, is_excluded) else ""

    def is_quiet(note: Note) -> bool:
        return note.absence == "optional" or source.is_lenient(note.property)

    dead = [each for each in source.every_note("dead") if not identities[each.page].is_history]
    warned = {each.target for each in dead if not is_quiet(each)}
    lost: dict[str, list[tuple[int, Term, str]]] = defaultdict(list)
    for note in (each for each in dead if each.target not in warned):
        names = site.flavor.spellings(note.link, note.page) if note.link else [note.written]
        former = next(filter(None, map(former_page, names)), "")
        if former and note.found and not source.may_stay_dead(note):
            lost[note.page].append((note.line, note.target, former))
    return source.differing("lost", lost)
