"""A wiki's graph and its explorer as static files."""

from datetime import date
from io import BytesIO
from pathlib import Path

import msgspec

from wikigraph.base.atomic import write_atomically
from wikigraph.base.errors import WikigraphError
from wikigraph.check.run import Check
from wikigraph.explorer.data import explorer_data
from wikigraph.explorer.files import explorer_files
from wikigraph.explorer.page_text import PageTexts
from wikigraph.export.dataset import Dataset
from wikigraph.export.formats import write_dataset
from wikigraph.export.turtle import ontology_turtle, public_turtle
from wikigraph.policy.project import Project
from wikigraph.stores.void import void_description

_DUMPS = {"graph.ttl": ("turtle", "Turtle"), "graph.jsonld": ("jsonld", "JSON-LD")}
_VOID = "void.ttl"
_SIGNATURE = b"# Written by `wikigraph publish`, layout version 1.\n"


def default_folder(project: Project) -> Path:
    folder = project.policy_folder / "dist"
    if not folder.resolve().is_relative_to(project.root):
        raise WikigraphError(f"{folder} leads out of the project by a symbolic link. Name a folder with -o.")
    return folder


def published_files(check: Check, today: date, *, with_text: bool = False) -> dict[str, bytes]:
    dataset, project = Dataset(check.compilation), check.compilation.project
    syntaxes = {name: f"http://www.w3.org/ns/formats/{syntax}" for name, (_, syntax) in _DUMPS.items()}
    # The signed file goes first, so that a run which was cut off still leaves a folder known to be ours.
    files = {_VOID: _SIGNATURE + void_description(dataset, syntaxes, today).encode()}
    for name, (format_name, _) in _DUMPS.items():
        stream = BytesIO()
        write_dataset(dataset, format_name, stream)
        files[name] = stream.getvalue()
    files["ontology.ttl"] = ontology_turtle(project.ontology, project.prefixes).encode()
    files["shapes.ttl"] = public_turtle(project.shapes, project.prefixes).encode()
    embedded = {"data": explorer_data(check, today)}
    if with_text:  # Within index.html, so that a later run without it leaves no text behind.
        texts = PageTexts(check.compilation)
        embedded["texts"] = msgspec.json.encode({path: texts.of(path) for path in check.compilation.pages})
    return files | explorer_files(**embedded)


def write_published(folder: Path, files: dict[str, bytes]) -> None:
    """Replaces what an earlier run wrote, and nothing else."""
    signed = folder / _VOID
    is_ours = signed.is_file() and signed.read_bytes().startswith(_SIGNATURE.partition(b",")[0])
    for name in files:
        file = folder / name
        if file.is_symlink() or not file.resolve().is_relative_to(folder.resolve()):
            raise WikigraphError(f"{file} leads elsewhere by a symbolic link. Remove it, or use -o.")
        if file.exists() and not is_ours:
            raise WikigraphError(
                f"{file} exists and was not written by wikigraph. Move it, or choose a folder with -o."
            )
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, data)
