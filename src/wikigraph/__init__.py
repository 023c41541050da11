"""wikigraph compiles a markdown wiki into reasoned RDF, checks it, and answers questions about it.

The names in `__all__` are the Python API. Every submodule is private.
"""

TYPE_CHECKING = False  # Without importing typing, which would show in the time of a quick command.

__version__ = "0.1.0"
__all__ = ["Context", "Finding", "Match", "Rows", "Wiki", "WikigraphError", "__version__"]

if TYPE_CHECKING:
    from typing import Any

    from wikigraph.base.errors import WikigraphError
    from wikigraph.check.finding import Finding
    from wikigraph.query.python_rows import Rows
    from wikigraph.retrieval.context import Context
    from wikigraph.retrieval.search import Match
    from wikigraph.wiki import Wiki

# Loaded on first use, so that a hook or a worker process pays only for what it needs.
_HOMES = {
    "Context": "wikigraph.retrieval.context",
    "Finding": "wikigraph.check.finding",
    "Match": "wikigraph.retrieval.search",
    "Rows": "wikigraph.query.python_rows",
    "Wiki": "wikigraph.wiki",
    "WikigraphError": "wikigraph.base.errors",
}


def __getattr__(name: str) -> "Any":
    if name in _HOMES:
        from importlib import import_module

        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'wikigraph' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
