"""Calling pySHACL. Importing this is slow, so it happens only when there is something new to validate."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import pyshacl
import rdflib
from pyshacl.constraints.constraint_component import ConstraintComponent
from pyshacl.helper.sparql_query_helper import SPARQLQueryHelper
from pyshacl.rdfutil.stringify import stringify_blank_node
from rdflib.plugins.sparql.parser import parseQuery
from rdflib.plugins.stores.memory import Memory

from wikigraph.base.errors import WikigraphError, did_you_mean, error_in
from wikigraph.base.rdf import OWL, PRIVATE, RDF, RDFS, SH, WG, Term, Triple, local_name, text_of
from wikigraph.base.rdflib_terms import from_node, to_graph, to_node
from wikigraph.base.text import read_text, shorten
from wikigraph.base.turtle import Document, is_valid_iri
from wikigraph.graph.compilation import Compilation
from wikigraph.policy.declarations import public_ontology
from wikigraph.policy.layers import is_built_in
from wikigraph.policy.project import Project
from wikigraph.policy.shapes import active_shapes, target_classes
from wikigraph.read.headings import section_name

_SHACL_OF_SHACL = Path(pyshacl.__file__).parent / "assets" / "shacl-shacl.ttl"
_OWN_TARGET = ((RDF.type, RDFS.Class), (RDF.type, OWL.Class))


def _filled(message: str, values: Mapping[str, object]) -> str:
    return re.sub(r"\{[?$](\w+)\}", lambda slot: str(values.get(slot[1], slot[0])), message)


def _fill_result_message(_component: object, message: str, row: Any) -> str:
    if not isinstance(row, tuple | list):
        return _filled(message, row or {})
    given = zip(("this", "path", "value"), row, strict=False)
    return _filled(message, dict(*row[3:]) | {name: value for name, value in given if value is not None})


def _fill_validator_messages(helper: Any, values: Mapping[str, object] | None = None) -> None:
    values = helper.param_bind_map if values is None else values
    helper.bound_messages = {
        rdflib.Literal(_filled(str(each), values), lang=each.language, datatype=each.datatype)
        for each in helper.unbound_messages
    }


# pySHACL's own two use a value as a regex replacement, so `C:\Users` stops the run and `C:\new` is garbled.
ConstraintComponent._format_sparql_based_result_message = _fill_result_message  # type: ignore[method-assign]
SPARQLQueryHelper.bind_messages = _fill_validator_messages  # type: ignore[method-assign]


class _FactStore(Memory):
    """The graph's own tables as an rdflib store, so that nothing is copied for pySHACL."""

    def __init__(self, compilation: Compilation) -> None:
        super().__init__()
        self._facts, self._index = compilation.facts, compilation.index
        self._node, self._term = cache(to_node), cache(from_node)
        self._schema = compilation.project.derived(_ontology_graph), to_graph(compilation.declarations)
        self._in_schema = {subject for subject, _, _ in (*compilation.ontology, *compilation.declarations)}
        self._is_added_to = False
        self.aims: dict[Term, list[Term]] = {}  # Private properties, each with its subjects.

    def triples(self, triple_pattern: Any, context: Any = None) -> Any:
        s, p, o = (None if each is None else self._term(each) for each in triple_pattern)
        for predicate in self._facts.predicates() if p is None else [p]:
            if predicate in self.aims:
                pairs = [(each, each) for each in self.aims[predicate]]
            elif s is not None:
                pairs = [(s, each) for each in sorted(self._index.objects(s, predicate)) if o in (None, each)]
            elif o is not None:
                pairs = [(each, o) for each in self._index.subjects(predicate, o)]
            else:
                pairs = self._facts.pairs(predicate)
            for subject, value in pairs:
                yield (self._node(subject), self._node(predicate), self._node(value)), iter(())
        if s is None or s in self._in_schema:
            yield from ((each, iter(())) for graph in self._schema for each in graph.triples(triple_pattern))
        if self._is_added_to:
            yield from super().triples(triple_pattern, context)

    def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
        """What a SHACL rule concludes."""
        self._is_added_to = True
        super().add(triple, context, quoted)

    def __len__(self, context: Any = None) -> int:
        return sum(self._facts.counts())


def _ontology_graph(project: Project) -> rdflib.Graph:
    return to_graph(public_ontology(project.ontology))


def _validate(data: rdflib.Graph, shapes: rdflib.Graph, **options: Any) -> list[Triple]:
    logging.getLogger("pyshacl-validate").disabled = True  # It logs the errors that it also raises.
    # Its texts of blank nodes are kept for ever by a graph's address, which a later graph may get.
    stringify_blank_node.dict_cache.clear()
    _, report, _ = pyshacl.validate(data, shacl_graph=shapes, inplace=True, **options)
    if isinstance(report, Exception):
        raise report
    return [(from_node(s), from_node(p), from_node(o)) for s, p, o in report]


def _aimed_at(compilation: Compilation, nodes: list[Term], aims: dict[Term, list[Term]]) -> Iterator[Triple]:
    """The shapes, with only these of their targets. pySHACL's `focus_nodes` would skip linked nodes too."""
    shapes, holds, objects = compilation.project.shapes, compilation.facts.holds, compilation.index.objects
    uses, active = Counter(value for _, _, value in shapes.triples), active_shapes(shapes)
    # pySHACL sets up a shape's property shapes anew for each node, but one with targets only once.
    # Only where no shape looks at its own parts, or at their siblings.
    are_apart = not (shapes.pairs(SH.closed) or shapes.pairs(SH.qualifiedValueShapesDisjoint))
    parts = {
        (shape, part)
        for shape, part in shapes.pairs(SH.property)
        if are_apart and not uses[shape] and uses[part] == 1
    }
    for s, p, o in shapes.triples:
        is_target = p in (SH.targetClass, SH.targetSubjectsOf) or (p, o) in _OWN_TARGET
        if not is_target and not (p == SH.property and (s, o) in parts):
            yield s, p, o
    for shape in active:
        kinds, keys = target_classes(shapes, shape), shapes.objects(shape, SH.targetSubjectsOf)
        # Not sh:targetNode, since pySHACL spells out a whole shape for each of its results.
        aim = PRIVATE[f"aim{len(aims)}"]
        aims[aim] = [
            node
            for node in nodes
            if any(holds(node, RDF.type, kind) for kind in kinds) or any(objects(node, key) for key in keys)
        ]
        for each in (shape, *(part for owner, part in parts if owner == shape)):
            yield each, SH.targetSubjectsOf, aim


def validation_report(compilation: Compilation, nodes: list[Term] | None) -> list[Triple]:
    """On these focus nodes, or on all."""
    shapes = compilation.project.shapes
    prefixes = shapes.prefixes | compilation.project.prefixes
    data = rdflib.Graph(store := _FactStore(compilation), bind_namespaces="core")
    for prefix, iri in prefixes.items():
        data.bind(prefix, iri)
    triples = shapes.triples if nodes is None else _aimed_at(compilation, nodes, store.aims)
    try:
        return _validate(data, to_graph(triples, prefixes), advanced=bool(shapes.pairs(SH.target)))
    except Exception as error:
        own = sorted({str(file) for file in shapes.triples.values() if file and not is_built_in(file)})
        if not own:
            raise
        raise error_in(
            ", ".join(own), None, f"a shape cannot be used: {str(error).splitlines()[0]}"
        ) from error


def vet_shapes(project: Project) -> None:
    """Raise at a mistake in the project's shapes. pySHACL would skip it, and the check could never fail."""
    shapes = project.shapes
    known = {local_name(from_node(term)) for term in dir(rdflib.SH)} | {"and", "or", "not", "in", "class"}  # type: ignore[arg-type]
    for (shape, predicate, value), file in shapes.triples.items():
        for term in (predicate, value):
            if file and term in SH and (name := local_name(term)) and name not in known:
                raise _mistake(file, f":{name}", f"SHACL has no term sh:{name}.{did_you_mean(name, known)}")
        if file and predicate == SH.hasValue and shapes.value(shape, SH.path) == WG.section:
            heading = text_of(value)
            if heading != section_name(heading):
                raise _mistake(
                    file, heading, f'no section can be "{heading}". Write "{section_name(heading)}".'
                )
        # pySHACL pastes these into queries as they are.
        if file and predicate == SH.namespace and not is_valid_iri(text_of(value)):
            raise _mistake(file, ":namespace", "sh:namespace must be an absolute IRI.")
        if file and predicate == SH.prefix and not re.fullmatch(r"[\w.-]*", text_of(value)):
            raise _mistake(file, ":prefix ", "sh:prefix must be a plain name.")
        if file and predicate in (SH.select, SH.ask, SH.construct):
            _vet_query(project, file, value)
    report = Document(_validate(to_graph(shapes.triples), rdflib.Graph().parse(_SHACL_OF_SHACL)))
    for result, node in sorted(
        report.pairs(SH.focusNode), key=lambda pair: report.value(pair[0], SH.resultPath) is None
    ):
        path = report.value(result, SH.resultPath) or ""
        file = next(file for triple, file in shapes.triples.items() if file and node in triple)
        value = report.value(result, SH.value) or ""
        if path not in SH:
            raise error_in(
                file,
                None,
                "a shape is not well-formed SHACL. A property shape needs one sh:path, "
                "and only it may count values.",
            )
        cause = (
            f"cannot be {shorten(text_of(value))}"
            if value and value[0] != "_"
            else "is missing, repeated or out of place"
        )
        raise _mistake(file, f":{local_name(path)}", f"sh:{local_name(path)} {cause}.")


def _vet_query(project: Project, file: Path, query: Term) -> None:
    text = text_of(query)
    start = text.strip().partition("\n")[0]
    try:
        tree = repr(parseQuery(text))
    except Exception as error:
        raise _mistake(file, start, f"a shape's SPARQL has a syntax error: {error}") from error
    if re.search(r"\b(?:ServiceGraphPattern|DatasetClause)_?[({]", tree) and not project.allow_service:
        raise _mistake(
            file,
            start,
            "SERVICE or FROM would use the network. Pass --allow-service if you trust this shape.",
        )


def _mistake(file: Path, written: str, message: str) -> WikigraphError:
    lines = [number for number, line in enumerate(read_text(file).split("\n"), 1) if written in line]
    return error_in(file, lines[0] if len(lines) == 1 else None, message)
