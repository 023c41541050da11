"""Terms in a query that the wiki cannot have, and that would silently match nothing."""

from wikigraph.base import sparql
from wikigraph.base.errors import did_you_mean
from wikigraph.base.rdf import TYPE, WG, local_name
from wikigraph.base.text import fold_key
from wikigraph.policy.project import Project


def notice_typos(project: Project, query: str) -> None:
    """For a query that gave nothing."""
    defined = {local_name(term) for term, _, _ in project.ontology.triples if term in WG}
    vocabulary = project.vocabulary
    for term in sorted(sparql.named_iris(query)):
        name = local_name(term)
        if term in WG and name and name not in defined:
            respelled = [each for each in defined if fold_key(each) == fold_key(name)]
            hint = f" Did you mean '{min(respelled)}'?" if respelled else did_you_mean(name, defined)
            project.feedback.notice(f"The ontology has no term wg:{name}.{hint}")
        elif term in TYPE and name:
            known = [vocabulary.spelling(kind) for kind in vocabulary.types.values()]
            project.feedback.notice(f"The ontology has no type '{name}'.{did_you_mean(name, set(known))}")
