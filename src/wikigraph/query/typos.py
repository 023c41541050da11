"""Terms in a query that the wiki does not have, and that would silently match nothing."""

from collections.abc import Callable

from wikigraph.base import sparql
from wikigraph.base.errors import did_you_mean
from wikigraph.base.rdf import FIELD, TYPE, WG, Term, local_name
from wikigraph.base.text import fold_key
from wikigraph.policy.project import Project
from wikigraph.query.answer import Answer, Table

Ask = Callable[[str], Answer]


def notice_typos(project: Project, query: str, ask: Ask) -> None:
    """Also for a query that has rows, since a typo under OPTIONAL, MINUS or COUNT leaves some.

    `ask` runs SPARQL on the same graph.
    """
    for term in sorted(sparql.named_iris(query)):
        if term in WG and local_name(term):
            _notice_term(project, local_name(term), ask)
        elif term in TYPE and local_name(term) and not ask(f"ASK {{ ?page a {term} }}"):
            _notice_type(project, local_name(term), ask)
        elif term in FIELD and local_name(term) and not ask(f"ASK {{ ?page {term} ?value }}"):
            _notice_field(project, local_name(term), ask)


def _notice_term(project: Project, name: str, ask: Ask) -> None:
    defined = {local_name(term) for term, _, _ in project.ontology.triples if term in WG}
    # A store may hold a wiki that has another profile.
    if name not in defined and not ask(f"ASK {{ {WG[name]} ?property ?value }}"):
        project.feedback.notice(f"The ontology has no term wg:{name}.{_hint(name, defined)}")


def _notice_type(project: Project, name: str, ask: Ask) -> None:
    vocabulary = project.vocabulary
    if term := vocabulary.types.get(fold_key(name)):
        hint = f" Write {_written(project, term)} for it."
    else:
        used = _column(ask("SELECT DISTINCT ?term { ?page a ?term }"))
        known = {vocabulary.spelling(kind) for kind in vocabulary.types.values()}
        hint = _hint(name, known | {local_name(term) for term in used if term in TYPE})
    project.feedback.notice(f"No page is a type:{name}.{hint}")


def _notice_field(project: Project, name: str, ask: Ask) -> None:
    key = project.vocabulary.keys.get(fold_key(name))
    if key and key.term not in FIELD:
        hint = f" Write {_written(project, key.term)} for that key."
    else:
        used = _column(ask("SELECT DISTINCT ?term { ?page ?term ?value }"))
        hint = _hint(name, {local_name(term) for term in used if term in FIELD})
    project.feedback.notice(f"No page has field:{name}.{hint}")


def _column(answer: Answer) -> list[Term]:
    return [row["term"] for row in answer.rows] if isinstance(answer, Table) else []


def _hint(name: str, known: set[str]) -> str:
    respelled = [each for each in known if fold_key(each) == fold_key(name)]
    return f" Did you mean '{min(respelled)}'?" if respelled else did_you_mean(name, known)


def _written(project: Project, term: Term) -> str:
    for prefix, iri in project.prefixes.items():
        if term == f"<{iri}{local_name(term)}>":
            return f"{prefix}:{local_name(term)}"
    return term
