"""The ontology and shapes in force, as a page for people and agents."""

from collections.abc import Iterable

from wikigraph.base.rdf import FIELD, SKOS, TYPE, WG, Term, literal, local_name, prefixed
from wikigraph.base.text import markdown_text
from wikigraph.policy.project import Project
from wikigraph.policy.shapes import requirements
from wikigraph.policy.vocabulary import ROLES

_RECIPROCITY = {
    "link": "When you add an edge other than `up`, `related` or `source`, link back from its target.",
    "typed": "When you add an edge other than `related` or `source`, add its inverse key to the target.",
    "inferred": "Write an edge once, in either direction. Its inverse is inferred.",
}


def reciprocity_rule(project: Project) -> str:
    return _RECIPROCITY[project.config.reciprocity]


def prose_schema(project: Project, in_use: str = "") -> str:
    """`in_use` is a section on what the pages have, which policy alone does not tell."""
    vocabulary = project.vocabulary
    required = ", ".join(f"`{key}`" for key in project.config.required_keys) or "none"
    lines = [
        "# Wiki schema",
        "",
        f"A page is a markdown file with YAML frontmatter. Keys that every content page needs: {required}.",
        "Dates are written YYYY-MM-DD. `wikigraph check` tests everything below.",
        "",
        *filter(None, [in_use]),
        "## Page types",
        "",
        *_type_keys(project),
        "| `type:` | Meaning | Required keys | Required sections |",
        "|---|---|---|---|",
    ]
    for kind in dict.fromkeys(vocabulary.types.values()):
        if kind not in ROLES:
            needs = requirements(project, kind)
            keys = ", ".join(f"`{each.name}`" for each in needs if each.property != WG.section)
            sections = ", ".join(each.name for each in needs if each.property == WG.section)
            lines.append(
                f"| `{vocabulary.spelling(kind)}` | {_meaning(project, kind)} | "
                f"{keys} | {markdown_text(sections)} |"
            )
    lines += [
        "",
        "## Edges",
        "",
        'Write an edge as a key with a quoted wikilink, or a list of them: `extends: "[[Page]]"`.',
        reciprocity_rule(project),
        "",
        "| Key | Meaning | Inverse key |",
        "|---|---|---|",
    ]
    keys_in_order = list(dict.fromkeys(vocabulary.keys.values()))
    listed = set()
    for key in keys_in_order:
        inverse = vocabulary.inverses.get(key.term)
        if key.term in vocabulary.edges and inverse not in listed:
            listed.add(key.term)
            other = f"`{vocabulary.spelling(inverse)}`" if inverse else ""
            lines.append(f"| `{vocabulary.spelling(key.term)}` | {_meaning(project, key.term)} | {other} |")
    if vocabulary.section_edges:
        lines += ["", "| Section | Each link in it is the edge |", "|---|---|"]
        for name, edges in vocabulary.section_edges.items():
            lines.append(f"| {markdown_text(name)} | {_codes(map(vocabulary.spelling, edges))} |")
    lines += ["", "## Other keys", "", "| Key | Meaning |", "|---|---|"]
    for key in keys_in_order:
        if key.term not in vocabulary.edges:
            holds = f"Values are xsd:{local_name(key.datatype)}." if key.datatype else ""
            meaning = _meaning(project, key.term, "Values are links." if key.is_edge else holds)
            lines.append(f"| {_codes(vocabulary.spellings[key.term])} | {meaning} |")
    return "\n".join([*lines, "", "Any other key or type is kept as it is.", ""])


def _type_keys(project: Project) -> list[str]:
    keys = project.config.type_keys
    return [f"A page's types are the values of: {_codes(keys)}.", ""] if keys else []


def _meaning(project: Project, term: Term, holds: str = "") -> str:
    """A term that the config declares may have no definition, so its IRI and its spellings speak for it."""
    vocabulary = project.vocabulary
    parts = [vocabulary.definition(term)]
    files = project.ontology.triples
    spellings = vocabulary.spellings.get(term, [])
    if spellings and files.get((term, SKOS.notation, literal(spellings[0]))) == project.config_file:
        if term not in FIELD and term not in TYPE:
            parts.append(f"In RDF it is `{prefixed(term, project.prefixes)}`.")
        if vocabulary.is_class(term) and spellings[1:]:
            parts.append(f"Also written {_codes(spellings[1:])}.")
        parts.append(holds)
    return _cell(" ".join(parts))


def _codes(names: Iterable[str]) -> str:
    return ", ".join(f"`{each}`" for each in names)


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")
