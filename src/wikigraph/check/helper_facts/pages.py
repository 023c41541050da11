"""Helper facts that one page's own text gives."""

import os
from functools import cache
from pathlib import Path

from wikigraph.base import xsd
from wikigraph.base.rdf import RDF, TYPE, WG, literal, local_name
from wikigraph.base.text import fold_key, shorten
from wikigraph.check.helper_facts.source import Source, Triples, X
from wikigraph.check.suggest import Suggester, is_slip, question
from wikigraph.graph.identity import TYPE_KEY, is_null
from wikigraph.graph.site import Site
from wikigraph.read.blocks import has_template_tag
from wikigraph.read.page import Heading

PROBLEMS = {
    "unreadable-page": X.Unreadable,
    "bad-encoding": X.BadEncoding,
    "bad-frontmatter": X.BadFrontmatter,
}
MARKS = {"todo": X.Todo, "contradiction": X.Contradiction, "reference": X.DeadReference, "split": X.SplitLink}


def problems(source: Source) -> Triples:
    is_prompt_path = source.project.vocabulary.name_pattern(WG.Page, X.promptPath).match
    for path, page in source.pages.items():
        if not page.problems:
            continue
        keys = {each.key for each in page.values}
        is_prompt = "description" in keys and "title" not in keys and is_prompt_path("/" + path)
        is_template = any(has_template_tag(each.text) for each in page.values)
        for problem in page.problems:
            case = "prompt" if is_prompt and problem.case in ("value", "tight") else problem.case
            if page.is_unreadable and _leads_to_an_ignored_file(source.site, path):
                case = "withheld"
            texts = {"detail": problem.detail, "case": "template" if is_template else case}
            yield from source.place(PROBLEMS[problem.rule], path, problem.line, **texts)


def _leads_to_an_ignored_file(site: Site, path: str) -> bool:
    """Whether it is a symbolic link whose file a clone must lack."""
    file = Path(site.listing.pages[path])
    return (
        file.is_symlink()
        and not os.path.exists(file)
        and site.git_ignores.ignores(Path(os.path.realpath(file)))
    )


def histories(source: Source) -> Triples:
    """Logs and lint reports."""
    iris = source.site.iris
    return ((iris[path], RDF.type, X.History) for path, each in source.identities.items() if each.is_history)


def titles(source: Source) -> Triples:
    for path, identity in source.identities.items():
        tops = [each.line for each in source.pages[path].headings if each.level == 1]
        is_section = identity.title_line in tops and (len(tops) > 1 or source.site.flavor.shows_name)
        if identity.role == WG.ContentPage and not is_section:
            yield source.site.iris[path], X.foldedTitle, literal(identity.title.lower())


def marks(source: Source) -> Triples:
    for path, page in source.pages.items():
        for mark in page.marks:
            # In OKF, a source's id defines the footnote of that label.
            is_cited = mark.kind == "reference" and any(f"^{each.text}" == mark.text for each in page.values)
            if mark.kind in MARKS and not is_cited:
                yield from source.place(MARKS[mark.kind], path, mark.line, written=shorten(mark.text))


def bad_dates(source: Source) -> Triples:
    for note in source.notes("bad-date"):
        yield from source.place(X.BadDate, note.page, note.line, key=note.key, written=note.written)


def bad_values(source: Source) -> Triples:
    for note in source.notes("bad-value"):
        name = local_name(source.project.vocabulary.key_of(note.property).datatype)
        texts = {"datatype": f"xsd:{name}", "example": xsd.EXAMPLES[name]}
        yield from source.place(X.BadValue, note.page, note.line, key=note.key, written=note.written, **texts)


def required_keys(source: Source) -> Triples:
    keys = source.project.vocabulary.keys
    config, identities = source.project.config, source.compilation.statements.identities
    is_asked = config.names_required_keys or (
        source.site.flavor.types_all_pages
        and any(each.types and each.role == WG.ContentPage for each in identities.values())
    )
    for required in config.required_keys:
        name, term = fold_key(required), literal(required)
        spellings = {name, *(each for each, key in keys.items() if key == keys.get(name))}
        if is_asked:
            yield X.config, X.requiredKey, term
        for path, page in source.pages.items():
            is_typed = name == TYPE_KEY and source.identities[path].types  # By `category` too.
            if is_typed or any(fold_key(each.key) in spellings and not is_null(each) for each in page.values):
                yield source.site.iris[path], X.hasKey, term


def unknown_types(source: Source) -> Triples:
    vocabulary, ontology = source.project.vocabulary, source.project.ontology
    known = cache(
        lambda: Suggester({name for kind in vocabulary.types.values() for name in vocabulary.spellings[kind]})
    )
    for path, identity in source.identities.items():
        for kind, value in identity.types:
            is_declared = kind in source.site.identifier.weak_types or ontology.objects(kind, RDF.type)
            if kind in TYPE and not is_declared:
                near = question(known().nearest(vocabulary.spelling(kind)))
                yield from source.place(
                    X.UnknownType, path, value.line, (X.target, kind), written=value.text, suggestion=near
                )


def misspelt_keys(source: Source) -> Triples:
    vocabulary = source.project.vocabulary

    @cache
    def meant(key: str) -> str | None:
        edges = (each.term for name, each in vocabulary.keys.items() if each.is_edge and is_slip(key, name))
        return None if key in vocabulary.keys else next(map(vocabulary.spelling, edges), None)

    for path, page in source.pages.items():
        keyed = [(each.key, each.line) for each in page.values if each.links and not each.subkey]
        for key, line in keyed + [(each.key, each.line) for each in page.links if each.key]:
            if edge := meant(fold_key(key)):
                yield from source.place(X.MisspeltKey, path, line, written=key, meant=edge)


def _headings_that_list(source: Source, path: str) -> set[Heading]:
    """The unfilled ones that are only a link, and those above them."""
    page, found = source.pages[path], set[Heading]()
    if all(each.filled for each in page.headings):
        return found
    links = {each.line: each for each in page.links}
    data = cache(lambda: source.site.text(path).encode())
    above: list[Heading] = []
    for heading in page.headings:
        above = [each for each in above if each.level < heading.level] + [heading]
        if not heading.filled and (link := links.get(heading.line)):
            rest = data()[heading.start : link.start] + data()[link.end : heading.end]
            found.update(() if any(map(str.isalpha, rest.decode(errors="ignore"))) else above)
    return found


def empty_sections(source: Source) -> Triples:
    for path, page in source.pages.items():
        listing = _headings_that_list(source, path)
        empty_level = None  # Of the empty section that we are in. Its subsections are the same fault.
        for index, heading in enumerate(page.headings):
            if empty_level is not None and heading.level > empty_level:
                continue
            is_title = index == 0 and heading.level == 1
            empty_level = None if heading.filled or is_title or heading in listing else heading.level
            if empty_level is not None:
                yield from source.place(X.EmptySection, path, heading.line, written=heading.text)
