"""Helper facts about typed edges and the axioms over them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise, product

from wikigraph.base.rdf import OWL, RDF, WG, Term, Triple, is_iri
from wikigraph.base.text import shorten
from wikigraph.check.helper_facts.cycles import loops
from wikigraph.check.helper_facts.source import MOST_NAMED, Changed, Source, Triples, X
from wikigraph.graph.display import Display
from wikigraph.graph.inference.clashes import Clash, Clashes
from wikigraph.graph.inference.routes import Routes
from wikigraph.policy.axioms import Limit
from wikigraph.policy.hierarchy import INVERSE


def inverses(source: Source) -> Triples:
    vocabulary = source.project.vocabulary
    for edge in sorted(vocabulary.edges):
        yield edge, RDF.type, X.Edge
        if (inverse := vocabulary.inverses.get(edge)) and inverse in vocabulary.edges:
            yield edge, X.inverse, inverse


def stated(source: Source) -> Triples:
    for edge in sorted(source.project.vocabulary.edges):
        yield from ((s, edge, o) for s, o in source.stated(edge))


def answered(source: Source) -> Triples:
    """The typed edges whose target links back. Loading every `wg:linksTo` would double a check."""
    links = source.facts.stated[WG.linksTo]
    return ((s, X.isAnsweredBy, o) for s, _, o in stated(source) if (o, s) in links)


def disjoint_terms(source: Source) -> Triples:
    """OWL's several ways to say that two terms are disjoint, as one."""
    ontology, named_under = source.project.ontology, _named_subclasses(source)
    for predicate, axioms, group in (
        (X.disjointClass, (OWL.disjointWith, OWL.complementOf), OWL.AllDisjointClasses),
        (X.disjointProperty, (OWL.propertyDisjointWith,), OWL.AllDisjointProperties),
    ):
        pairs = [pair for axiom in axioms for pair in ontology.pairs(axiom)]
        for node in ontology.subjects(RDF.type, group):
            pairs += combinations(ontology.members(ontology.value(node, OWL.members)), 2)
        for pair in pairs:
            for one, other in product(*([term] if is_iri(term) else named_under[term] for term in pair)):
                yield min(one, other), predicate, max(one, other)


def _named_subclasses(source: Source) -> dict[Term, list[Term]]:
    """For each class with no name, the widest named ones under it."""
    superclasses = source.project.axioms.superclasses
    under: dict[Term, set[Term]] = defaultdict(set)
    for kind, parents in superclasses.items():
        for parent in parents:
            if is_iri(kind) and not is_iri(parent):
                under[parent].add(kind)
    widest: dict[Term, list[Term]] = defaultdict(list)
    for parent, kinds in under.items():
        for kind in sorted(kinds):
            if all(kind in superclasses[other] for other in kinds.intersection(superclasses[kind])):
                widest[parent].append(kind)
    return widest


def clashes(source: Source) -> Triples:
    """A node at each line that has a part in breaking a functional property, a cardinality or a key."""
    if not source.now["has clashes"] or not source.pages:
        return
    found = Clashes(source.facts, source.project.axioms)
    facts, paths, display = found.facts, source.site.paths, Display(source.compilation)
    routes, named_under = Routes(facts), _named_subclasses(source)

    def place_of(triple: Triple) -> tuple[str, int] | None:
        """The line that states it or its first step, else the top of its subject's page."""
        origin = facts.origin(*triple)
        if origin is None and (between := routes.between(triple, triple[0])):
            origin = facts.origin(triple[0], triple[1], between[0])
        page = (origin or triple)[0]
        return (paths[page], (origin and facts.line(*origin)) or 1) if page in paths else None

    for clash in found:
        kind = clash.axiom.kind
        kinds = [kind] if is_iri(kind) else named_under[kind]
        for triple, texts in _parts_of(clash, display):
            if place := place_of(triple):
                held = [each for each in kinds if facts.holds(triple[0], RDF.type, each)]
                scope = f" for the type '{display.name(held[0])}'" if held else ""
                yield from source.place(X.Clash, place[0], place[1], scope=scope, **texts)


def with_clashes(source: Source, changed: Changed) -> Iterable[str] | None:
    """Any page, if the ontology limits a property that is in use."""
    axioms = source.project.axioms
    limited = {each.predicate for each in axioms.limits} | {
        term for each in axioms.keys for term in each.predicates
    }
    was, source.now["has clashes"] = (
        source.now.get("has clashes"),
        bool(limited)
        and not limited.isdisjoint(
            axioms.reach(
                [
                    *source.facts.predicates(),
                    *source.compilation.index.side(RDF.type, 1),
                    *axioms.premise_terms,
                ]
            )
        ),
    )
    return None if changed.pages and (was or source.now["has clashes"]) else ()


def _parts_of(clash: Clash, display: Display) -> Iterator[tuple[Triple, dict[str, str]]]:
    """Each triple of a clash, with the words for it."""

    def listed(terms: list[Term], count: int) -> str:
        names = ", ".join(f"'{shorten(display.name(each), 40)}'" for each in terms[:MOST_NAMED])
        return f"{names} and {count - MOST_NAMED} more" if count > MOST_NAMED else names

    def key_name(predicate: Term) -> str:
        name = display.name(predicate.removeprefix(INVERSE))
        return f"incoming `{name}`" if predicate.startswith(INVERSE) else f"`{name}`"

    axiom, triples = clash
    if isinstance(axiom, Limit):
        subject, values = triples[0][0], [value for _, _, value in triples]
        counted = f" of the type '{display.name(axiom.counted)}'" if axiom.counted != OWL.Thing else ""
        texts = {
            "case": "too-many" if axiom.most else "forbidden",
            "holder": display.name(subject),
            "keys": key_name(axiom.predicate),
            "values": listed(values, len(values)),
            "most": f"{axiom.most or 'none'}{counted if is_iri(axiom.counted) else ''}",
            "about": f"{display.stable_name(subject)} {key_name(axiom.predicate)}",
        }
        yield from ((triple, texts) for triple in triples)
        return
    size, keys = len(axiom.predicates), " and ".join(map(key_name, axiom.predicates))
    subjects, values = [s for s, _, _ in triples[::size]], [value for _, _, value in triples[:size]]
    for triple in triples:
        others = [each for each in subjects[: MOST_NAMED + 1] if each != triple[0]]
        texts = {
            "case": "shared",
            "holder": display.name(triple[0]),
            "keys": keys,
            "values": listed(values, size),
            "others": listed(others, len(subjects) - 1),
            "about": " ".join([keys, *map(display.stable_name, values)]),
        }
        yield triple, texts


def cycles(source: Source) -> Triples:
    """A node at each line that states a step of a loop."""
    display, paths, facts = Display(source.compilation), source.site.paths, source.facts
    for edge, found in source.now["loops"].items():
        for loop in found:
            names = list(map(display.name, loop))
            shown = [*names[:MOST_NAMED], "…"] if len(names) > MOST_NAMED else names
            texts = {
                "loop": " → ".join([*shown, names[0]]),
                "members": shorten(
                    " ".join([display.name(edge), *sorted(map(display.stable_name, loop))]), 500
                ),
            }
            for start, end in pairwise([*loop, loop[0]]):
                origin = facts.origin(start, edge, end) or (start, edge, end)
                if (path := paths[origin[0]]) in source.pages:
                    yield from source.place(X.Cycle, path, facts.line(*origin) or 1, (X.edge, edge), **texts)


def on_cycles(source: Source, changed: Changed) -> Iterable[str]:
    paths, before = source.site.paths, source.now.get("loops", {})
    source.now["loops"] = now = {
        edge: before[edge]
        if edge in before and edge not in changed.predicates and not (changed.gone and before[edge])
        else sorted(loops([(s, o) for s, o in source.facts.pairs(edge) if s in paths and o in paths]))
        for edge, _ in source.project.ontology.pairs(X.acyclic)
    }
    members = {each for found in (*before.values(), *now.values()) for loop in found for each in loop}
    return [paths[each] for each in members & paths.keys()]
