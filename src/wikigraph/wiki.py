"""The Python API."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from wikigraph.graph.compilation import Compilation
from wikigraph.policy.project import Project

if TYPE_CHECKING:
    import networkx
    import rdflib


class Wiki:
    """A folder of markdown pages. Each call sees the files as they are then, and none changes them.

    Without `path`, the wiki is found as the command line finds it. Every method raises WikigraphError
    if it cannot run. Notices go to the logger `wikigraph`.
    """

    def __init__(
        self, path: str | os.PathLike[str] | None = None, *, base: str | None = None, cache: bool = True
    ) -> None:
        self._path = Project(None if path is None else Path(path).expanduser(), base=base).wiki
        self._base, self._cache = base, cache

    def __repr__(self) -> str:
        return f"Wiki({str(self._path)!r})"

    @property
    def path(self) -> Path:
        """The folder that holds the pages."""
        return self._path

    def _project(self) -> Project:
        return Project(self._path, base=self._base, cache=self._cache)

    def to_rdflib(self, *, infer: bool = True) -> "rdflib.Graph":
        """The triples that `wikigraph build` writes, the ontology among them."""
        from wikigraph.base.rdflib_terms import to_graph
        from wikigraph.export.dataset import Dataset

        dataset = Dataset(Compilation(self._project(), reasoner="auto" if infer else "none"))
        return to_graph(dataset.triples(), dataset.prefixes)

    def to_networkx(self, *, infer: bool = True) -> "networkx.MultiDiGraph[str]":
        """Pages and what they link to, by IRI, with one edge for each typed edge and mention."""
        from wikigraph.export.network import to_networkx

        return to_networkx(Compilation(self._project(), reasoner="auto" if infer else "none"))
