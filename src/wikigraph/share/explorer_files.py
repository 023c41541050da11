"""The explorer's files: our own, and the drawing library that a dependency brings."""

from importlib.util import find_spec
from pathlib import Path

from wikigraph.base.errors import WikigraphError, install_hint

_FOLDER = Path(__file__).parent / "explorer"
_DATA_SLOT = b'<script id="data" type="application/json">'


def require_extra(command: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise WikigraphError(f"`{command}` needs the extra `explorer`. {install_hint('explorer')}")


def explorer_files(data: bytes = b"") -> dict[str, bytes]:
    """By path. With `data` the page needs no server, and has no SPARQL box."""
    page = (_FOLDER / "index.html").read_bytes()
    # No `<` is left, so no page's text can end the element that holds it.
    files = {"index.html": page.replace(_DATA_SLOT, _DATA_SLOT + data.replace(b"<", rb"\u003c"))}
    for file in sorted([*_FOLDER.glob("*.js"), *_FOLDER.glob("*.css")]):
        files[f"explorer/{file.name}"] = file.read_bytes()
    files["explorer/vis-network.min.js"] = _drawing_library().read_bytes()
    return files


def _drawing_library() -> Path:
    """Found without importing pyvis, which would import IPython."""
    package = find_spec("pyvis")
    folder = Path(package.origin).parent if package and package.origin else _FOLDER
    if copies := sorted(folder.glob("lib/vis-9.*/vis-network.min.js")):
        return copies[-1]
    raise WikigraphError('This pyvis has no vis-network 9. Run: pip install "pyvis>=0.3.2,<0.4"')
