"""The explorer's files: our own, and the drawing library that a dependency brings."""

from importlib import import_module
from pathlib import Path

from wikigraph.base.errors import WikigraphError, install_hint

_FOLDER = Path(__file__).parent / "static"
_D3_PACKAGE = "xstatic.pkg.d3"
_D3_NOTICE = b"// D3, from https://d3js.org. Copyright Michael Bostock, under the BSD 3-Clause licence.\n"


def require_extra(command: str, *modules: str) -> None:
    """`modules` are what the command needs besides the explorer's files."""
    try:
        for module in (_D3_PACKAGE, *modules):
            import_module(module)
    except ImportError as error:
        raise WikigraphError(f"`{command}` needs the extra `explorer`. {install_hint('explorer')}") from error


def explorer_files(**embedded: bytes) -> dict[str, bytes]:
    """By path. With the JSON `data`, and maybe `texts`, the page needs no server."""
    page = (_FOLDER / "index.html").read_bytes()
    for name, json in embedded.items():
        slot = f'<script id="{name}" type="application/json">'.encode()
        # No `<` is left, so no page's text can end the element that holds it.
        page = page.replace(slot, slot + json.replace(b"<", rb"\u003c"))
    files = {"index.html": page}
    for file in sorted([*_FOLDER.glob("*.js"), *_FOLDER.glob("*.css")]):
        files[f"explorer/{file.name}"] = file.read_bytes()
    files["explorer/d3.js"] = _D3_NOTICE + Path(import_module(_D3_PACKAGE).BASE_DIR, "d3.js").read_bytes()
    return files
