"""When pages and files last changed. Never by a file's time, which a checkout resets."""

from collections.abc import Iterable
from datetime import date
from functools import lru_cache

from wikigraph.base.rdf import DCTERMS, WG, XSD, Term, datatype_of, text_of
from wikigraph.graph.compilation import Compilation
from wikigraph.history.commits import Repository

_NO_GIT = "There is no git history to read here, so pages without `updated` are dated by `created`."
_SHALLOW = "This is a shallow clone, so git cannot date every page. `git fetch --unshallow` gets the history."


def _stated_days(compilation: Compilation, predicate: Term) -> dict[Term, date]:
    days: dict[Term, date] = {}
    for page, term in compilation.facts.pairs(predicate):
        if (day := _day(term)) and (page not in days or days[page] < day):
            days[page] = day
    return days


@lru_cache(maxsize=2**14)
def _day(term: Term) -> date | None:
    return date.fromisoformat(text_of(term)[:10]) if datatype_of(term) == XSD.date else None


def page_days(compilation: Compilation, today: date) -> dict[Term, date]:
    """By `updated`, else by git, else by `created`."""
    site, project = compilation.site, compilation.project
    days = _stated_days(compilation, DCTERMS.modified)
    identities = compilation.statements.identities
    undated = [
        path
        for path, each in identities.items()
        if each.role == WG.ContentPage and site.iris[path] not in days
    ]
    if not undated:
        return days
    repository = Repository.around(project.wiki, project)
    committed = repository.last_changes(today) if repository else {}
    created = _stated_days(compilation, DCTERMS.created)
    if not repository and any(site.iris[path] in created for path in undated):
        project.feedback.notice(_NO_GIT)
    for path in undated:
        name = repository.path_of(site.listing.pages[path]) if repository else ""
        if day := committed.get(name, created.get(site.iris[path])):
            days[site.iris[path]] = day
        elif name in committed:
            project.feedback.notice(_SHALLOW)
    return days


def file_days(compilation: Compilation, files: Iterable[tuple[Term, str]], today: date) -> dict[Term, date]:
    """For each file, given with its path from the project root, the day of its last commit."""
    project = compilation.project
    on_disk = {term: file for term, path in files if (file := compilation.site.files.on_disk(path))}
    repository = Repository.around(project.root, project) if on_disk else None
    if not repository:
        return {}
    committed = Repository(
        repository.top, list(on_disk.values()), project.cache, repository.commit
    ).last_changes(today)
    days = {term: committed.get(repository.path_of(str(file))) for term, file in on_disk.items()}
    if repository.cut_off and None in days.values():
        project.feedback.notice(_SHALLOW)
    return {term: day for term, day in days.items() if day}
