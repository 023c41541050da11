"""The ontology as others get it. OWL 2 wants each term declared, also those borrowed from SKOS or PROV."""

from wikigraph.base.rdf import OWL, PRIVATE, RDF, RDFS, SKOS, XSD, Term, Triple, is_iri, local_name
from wikigraph.base.turtle import Document

_LIKE_THEIR_SUBJECT = (RDFS.subClassOf, RDFS.subPropertyOf, OWL.equivalentClass, OWL.equivalentProperty)
_KINDS = (OWL.Class, OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty)


def public_ontology(ontology: Document) -> set[Triple]:
    """Without the terms that only steer wikigraph, and with the kind of each borrowed one.

    The ontology's own files leave those out, so that a project can say otherwise, and none becomes an edge.
    """
    triples = {triple for triple in ontology.triples if triple[1] not in PRIVATE}
    borrowed: dict[Term, Term] = {}
    for subject, predicate, value in sorted(triples):
        if predicate in SKOS and is_iri(subject):
            borrowed.setdefault(predicate, OWL.AnnotationProperty)
        elif predicate in _LIKE_THEIR_SUBJECT and is_iri(value):
            for kind in (kind for kind in _KINDS if kind in ontology.objects(subject, RDF.type)):
                borrowed.setdefault(value, kind)
    for term, kind in borrowed.items():
        if not ontology.objects(term, RDF.type) and not any(term in own for own in (OWL, RDF, RDFS, XSD)):
            vocabulary = term[:-1].removesuffix(local_name(term)) + ">"
            triples |= {(term, RDF.type, kind), (term, RDFS.isDefinedBy, vocabulary)}
    return triples
