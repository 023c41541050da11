"""What `fix` and `mv` would do to the files, as edits that the editor makes."""

from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types

from wikigraph.base.errors import WikigraphError
from wikigraph.base.text import decode, sniff
from wikigraph.edit.files import Change
from wikigraph.garden.move import paths_meant, plan_move
from wikigraph.garden.plan import Plan
from wikigraph.lsp.session import Session
from wikigraph.lsp.text import Text


def workspace_edit(
    session: Session, changes: Iterable[Change], renames: Iterable[tuple[Path, Path]] = ()
) -> types.WorkspaceEdit:
    steps: list[types.TextDocumentEdit | types.CreateFile | types.RenameFile | types.DeleteFile] = []
    for change in changes:
        uri, buffer = session.uri_of(change.file), session.buffers.get(str(change.file))
        after = change.after or b""
        line_end = "\r\n" if "\r\n" in sniff(buffer.data if buffer else after)[2] else "\n"
        edits = Text(decode(change.before or b""), session.codec).edits_to(decode(after), line_end)
        # With its version, the editor refuses an edit to text that was typed over meanwhile.
        document = types.OptionalVersionedTextDocumentIdentifier(uri, buffer.version if buffer else None)
        steps += [types.CreateFile(uri)] if change.before is None else []
        steps.append(types.TextDocumentEdit(document, edits))
    steps += [types.RenameFile(session.uri_of(old), session.uri_of(new)) for old, new in renames]
    return types.WorkspaceEdit(document_changes=steps)


def plan_rename(session: Session, path: str, name: str) -> Plan:
    """A bare name keeps the page in its folder. One with a slash is from the wiki root."""
    site = session.site
    file = Path(site.listing.pages[path])
    if not file.exists():
        raise WikigraphError(f"{path} is not on the disk yet. Save it first.")
    place = (site.project.wiki if "/" in name else file.parent) / name.strip().lstrip("/")
    new = name.strip() and str(place) + "/" * name.endswith("/")
    return plan_move(session.compilation, *paths_meant(site, str(file), new))
