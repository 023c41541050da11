"""Helper facts about the pages that git once had, where no warning of a dead link would name them."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from wikigraph.base.rdf import Term
from wikigraph.check.helper_facts.source import Changed, Source, Triples, X
from wikigraph.history.lost_files import LostFiles
from wikigraph.read.discover import is_page_name


def lost_pages(source: Source) -> Triples:
    for path in source.pages:
        for line, target, former in source.now["lost"].get(path, ()):
            yield from source.place(X.LostPage, path, line, (X.target, target), former=former)


def with_other_losses(source: Source, _: Changed) -> Iterable[str]:
    """A commit changes what git has seen, and no file."""
    identities, former_path = source.compilation.statements.identities, cache(LostFiles(source.site).named)
    dead = [each for each in source.every_note("dead") if each.found and not identities[each.page].is_history]
    quiet = [each for each in dead if each.absence == "optional" or source.is_lenient(each.property)]
    warned = {
        each.target for each in dead if each.absence != "optional" and not source.is_lenient(each.property)
    }
    lost: dict[str, list[tuple[int, Term, str]]] = defaultdict(list)
    for note in (each for each in quiet if each.target not in warned):
        if is_page_name(former := former_path(note.written)) and not source.may_stay_missing(note.written):
            lost[note.page].append((note.line, note.target, former))
    return source.differing("lost", lost)
