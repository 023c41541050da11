"""Policy that does less than its owner may think: files that are not read, and built-in ones replaced."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import RDF, is_iri, local_name
from wikigraph.base.text import counted, read_text
from wikigraph.base.turtle import Document
from wikigraph.policy import layers
from wikigraph.policy.project import Project
from wikigraph.policy.query_file import load_query_file

_KINDS = (layers.ONTOLOGY, layers.SHAPES, layers.LINT, layers.EXPLORE)
_WRITTEN_BY_US = ("dist", "state")
_RDF = {".ttl", ".turtle", ".n3", ".nt", ".nq", ".trig", ".rdf", ".rdfs", ".owl", ".owx", ".jsonld", ".shacl"}
_SPARQL = {".rq", ".sparql"}
_SET_ASIDE = ("~", ".bak", ".orig", ".old", ".off", ".disabled")
_CONFIGS = ("config.yaml", "config.yml", "config.toml.txt")
_MOST_NAMED = 5


def notice_policy(project: Project) -> None:
    if not project.policy_folder.is_dir():
        return
    in_force = {kind: project.files(kind) for kind in _KINDS}
    read = {file for files in in_force.values() for file in files.values()}
    unread = [file for file in _policy_like(project) if file not in read]
    for file in unread[:_MOST_NAMED]:
        project.feedback.notice(f"{_shown(project, file)} is not read. {_remedy(project, file, in_force)}")
    if more := len(unread[_MOST_NAMED:]):
        folder = _shown(project, project.policy_folder)
        project.feedback.notice(f"Nor is what {counted(more, 'more file')} in {folder} may hold.")
    for kind in (layers.ONTOLOGY, layers.SHAPES, layers.LINT):
        for name, built_in in layers.built_in_files(kind, project.config.profiles).items():
            # A file that cannot be parsed is an error of the commands that need it.
            with suppress(WikigraphError):
                if (own := in_force[kind][name]) != built_in and (
                    lost := _lost(project, kind, built_in, own)
                ):
                    project.feedback.notice(
                        f"{_shown(project, own)} replaces the built-in {built_in.name}, which drops {lost}. "
                        "To keep both, rename yours."
                    )


def _policy_like(project: Project) -> Iterator[Path]:
    """Other tools keep files under .wiki too, so outside our folders only RDF and SPARQL count."""
    top = project.policy_folder
    ours = {kind.partition("/")[0] for kind in _KINDS}
    if not project.config_file.exists():
        yield from (top / name for name in _CONFIGS if (top / name).is_file())
    for entry in sorted(top.glob("[!.]*")):
        if entry.name in _WRITTEN_BY_US or (entry.is_symlink() and entry.is_dir() and entry.name not in ours):
            continue
        for file in _files_under(entry) if entry.is_dir() else [entry]:
            suffixes = {suffix.lower() for suffix in file.suffixes}
            is_note = file.suffix.lower() in ("", ".md", ".txt")
            is_policy = suffixes & (_RDF | _SPARQL) or (entry.name in ours and not is_note)
            if is_policy and not file.name.endswith(_SET_ASIDE):
                yield file


def _files_under(top: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(name for name in folders if name[0] != ".")
        yield from (Path(folder, name) for name in sorted(names) if name[0] != ".")


def _remedy(project: Project, file: Path, in_force: dict[str, dict[str, Path]]) -> str:
    top = _shown(project, project.policy_folder)
    place = file.relative_to(project.policy_folder).as_posix()
    if place in _CONFIGS:
        return f"Write the settings in {top}/config.toml."
    kinds = [kind for kind in _KINDS if place.startswith(kind + "/")]
    winner = in_force[kinds[0]].get(file.stem) if kinds else None
    if winner and winner.parent == file.parent:
        return f"{winner.name} has the same name, and is read instead."
    is_query = file.suffix.lower() in _SPARQL or place.startswith("queries/")
    kinds = kinds or list(_KINDS[2:] if is_query else _KINDS[:2])
    places = (f"{top}/{kind}/NAME{'.rq' if kind.startswith('queries') else '.ttl'}" for kind in kinds)
    return f"Save it as {' or '.join(places)}."


def _lost(project: Project, kind: str, built_in: Path, own: Path) -> str:
    """Nothing for an edited copy, or an empty rule, since those are meant."""
    if kind == layers.LINT:
        query = load_query_file(own)
        is_meant = not query.text.strip() or query.description == load_query_file(built_in).description
        return "" if is_meant else f"the rule {built_in.stem}"
    original = Document()
    original.parse(read_text(built_in), built_in, "b")
    in_force = project.ontology if kind == layers.ONTOLOGY else project.shapes
    kept = {subject for subject, _, _ in in_force.triples}
    terms = dict.fromkeys(term for term, _ in original.pairs(RDF.type) if is_iri(term) and term not in kept)
    names = [local_name(term) for term in terms]
    more = len(names[_MOST_NAMED:])
    listed = ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more else "")
    return listed and listed + (", and the checks that rest on them" if kind == layers.ONTOLOGY else "")


def _shown(project: Project, file: Path) -> str:
    return file.relative_to(project.root).as_posix()
