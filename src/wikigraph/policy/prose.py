"""The ontology and shapes in force, as a page for people and agents."""

from wikigraph.base.rdf import WG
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


def prose_schema(project: Project) -> str:
    vocabulary = project.vocabulary
    required = ", ".join(f"`{key}`" for key in project.config.required_keys) or "none"
    lines = [
        "# Wiki schema",
        "",
        f"A page is a markdown file with YAML frontmatter. Keys that every content page needs: {required}.",
        "Dates are written YYYY-MM-DD. `wikigraph check` tests everything below.",
        "",
        "## Page types",
        "",
        "| `type:` | Meaning | Required keys | Required sections |",
        "|---|---|---|---|",
    ]
    for kind in dict.fromkeys(vocabulary.types.values()):
        if kind not in ROLES:
            needs = requirements(project, kind)
            keys = ", ".join(f"`{each.name}`" for each in needs if each.property != WG.section)
            sections = ", ".join(each.name for each in needs if each.property == WG.section)
            lines.append(
                f"| `{vocabulary.spelling(kind)}` | {_cell(vocabulary.definition(kind))} | "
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
        if key.is_edge and inverse not in listed:
            listed.add(key.term)
            other = f"`{vocabulary.spelling(inverse)}`" if inverse else ""
            lines.append(
                f"| `{vocabulary.spelling(key.term)}` | {_cell(vocabulary.definition(key.term))} | {other} |"
            )
    lines += ["", "## Other keys", "", "| Key | Meaning |", "|---|---|"]
    for key in keys_in_order:
        if not key.is_edge:
            spellings = ", ".join(f"`{each}`" for each in vocabulary.spellings[key.term])
            lines.append(f"| {spellings} | {_cell(vocabulary.definition(key.term))} |")
    return "\n".join([*lines, "", "Any other key or type is kept as it is.", ""])


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")
