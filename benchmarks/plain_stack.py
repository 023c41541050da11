"""The obvious way to do a build or a check: `python benchmarks/plain_stack.py build|check FOLDER`.

python-frontmatter reads, rdflib holds, owlrl reasons and pySHACL validates, with our ontology and shapes.
It finds links with one pattern, resolves them by file name only, and runs no lint rule.
"""

import re
import sys
from pathlib import Path
from urllib.parse import quote

import frontmatter
import owlrl
from rdflib import OWL, RDF, SKOS, Graph, Literal, Namespace, URIRef

ROOT = Path(__file__).parent.parent
WG = Namespace("https://w3id.org/wikigraph#")
LINK = re.compile(r"\[\[([^\]|#]+)|\]\(([^)#]+)")


def load(folder: str) -> Graph:
    graph = Graph()
    for file in (ROOT / folder).glob("*.ttl"):
        graph.parse(file)
    return graph


def page(name: str) -> URIRef:
    return URIRef("urn:wiki:plain/" + quote(name))


def targets(text: str) -> list[URIRef]:
    return [page(wiki or markdown) for wiki, markdown in LINK.findall(text)]


def add_page(graph: Graph, file: Path, terms: dict[str, URIRef]) -> None:
    post, node = frontmatter.load(file), page(file.stem)
    graph.add((node, RDF.type, terms.get(post.metadata.pop("type", ""), WG.Page)))
    for key, values in post.metadata.items():
        is_edge = (terms[key], RDF.type, OWL.ObjectProperty) in graph
        for value in values if isinstance(values, list) else [values]:
            for term in targets(value) if is_edge else [Literal(value)]:
                graph.add((node, terms[key], term))
    for target in targets(post.content):
        graph.add((node, WG.mentions, target))
    for heading in re.findall(r"(?m)^#+ (.*)", post.content):
        graph.add((node, WG.section, Literal(heading.lower())))


def main(command: str, wiki: Path) -> None:
    graph = load("ontology")
    terms = {str(spelling): URIRef(term) for term, spelling in graph.subject_objects(SKOS.notation)}
    for file in wiki.rglob("*.md"):
        add_page(graph, file, terms)
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)
    for triple in [triple for triple in graph if isinstance(triple[0], Literal)]:
        graph.remove(triple)
    if command == "build":
        graph.serialize("plain.ttl")
    else:
        import pyshacl

        print(pyshacl.validate(graph, shacl_graph=load("shapes"))[2])


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
