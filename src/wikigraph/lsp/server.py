"""The protocol: which request goes where, and when findings are sent. All of it runs on one thread."""

import asyncio
import os
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from wikigraph import __version__
from wikigraph.base.errors import WikigraphError, cause_of, is_bug, place_of
from wikigraph.base.feedback import Feedback
from wikigraph.base.text import decode
from wikigraph.garden.move import plan_move
from wikigraph.garden.plan import Plan
from wikigraph.graph.workspace import Workspace
from wikigraph.lsp import completion, findings, navigation
from wikigraph.lsp.changes import plan_rename, workspace_edit
from wikigraph.lsp.session import Document, Session, file_of
from wikigraph.lsp.text import Text
from wikigraph.read.discover import name_of

_PAUSE_SECONDS = 0.01  # Edits that queued up during a check are checked as one.
# Editors do not tell of all that other programs write, so a small share of the time goes on looking.
_SCAN_SECONDS, _SCAN_SHARE = 2.0, 0.02
_LONGEST_WAIT_SECONDS = 10.0
_EVERY_FILE = types.FileOperationRegistrationOptions(
    [types.FileOperationFilter(types.FileOperationPattern("**/*"), scheme="file")]
)


class _Log(Feedback):
    def __init__(self, server: LanguageServer) -> None:
        super().__init__()
        self._server = server

    def show(self, message: str) -> None:
        self._server.window_log_message(types.LogMessageParams(types.MessageType.Warning, message))


class Server:
    def __init__(self, workspace: Workspace) -> None:
        # pygls would misplace a partial change below a form feed or a Unicode line separator.
        self._lsp = LanguageServer("wikigraph", __version__, types.TextDocumentSyncKind.Full)
        self._session = Session(workspace, _Log(self._lsp))
        self._timer: asyncio.TimerHandle | None = None
        self._must_scan, self._scan_due = True, 0.0
        self._sent: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}  # By URI.
        self._fault = ""  # Why the wiki cannot be checked.
        self._renamed: list[tuple[Path, Path]] = []
        self._listen(types.INITIALIZE, self._initialize)
        self._listen(types.TEXT_DOCUMENT_DID_OPEN, self._opened)
        self._listen(types.TEXT_DOCUMENT_DID_CHANGE, self._changed)
        self._listen(types.TEXT_DOCUMENT_DID_CLOSE, self._closed)
        self._listen(types.TEXT_DOCUMENT_DID_SAVE, lambda _: self._check_soon(scan=True))
        triggers = types.CompletionOptions(trigger_characters=["[", "(", "#"])
        self._at_cursor(types.TEXT_DOCUMENT_COMPLETION, completion.completions, triggers, scan=False)
        self._at_cursor(types.TEXT_DOCUMENT_DEFINITION, navigation.definitions)
        self._at_cursor(types.TEXT_DOCUMENT_REFERENCES, navigation.references)
        self._at_cursor(types.TEXT_DOCUMENT_HOVER, navigation.hover)
        self._at_cursor(types.TEXT_DOCUMENT_PREPARE_RENAME, _prepare_rename)
        self._listen(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, self._outline)
        self._listen(types.WORKSPACE_SYMBOL, self._pages)
        quick_fixes = types.CodeActionOptions([types.CodeActionKind.QuickFix], resolve_provider=True)
        self._listen(types.TEXT_DOCUMENT_CODE_ACTION, self._actions, quick_fixes)
        self._listen(types.CODE_ACTION_RESOLVE, self._resolve)
        self._listen(types.TEXT_DOCUMENT_RENAME, self._rename)
        self._listen(types.WORKSPACE_WILL_RENAME_FILES, self._will_rename, _EVERY_FILE)

    def serve(self) -> None:
        self._lsp.start_io()

    def _listen(self, method: str, handle: Callable[[Any], object], options: object = None) -> None:
        def guarded(params: Any) -> object:
            try:
                return handle(params)
            except Exception as error:
                raise JsonRpcException(cause_of(error), types.LSPErrorCodes.RequestFailed) from error

        self._lsp.feature(method, options)(guarded)

    def _at_cursor(
        self,
        method: str,
        answer: Callable[[Session, Document, types.Position], object],
        options: object = None,
        *,
        scan: bool = True,
    ) -> None:
        def handle(params: Any) -> object:
            document = self._document(params.text_document.uri, scan=scan)
            return document and answer(self._session, document, params.position)

        self._listen(method, handle, options)

    def _compile(self, *, scan: bool) -> None:
        self._session.compile(scan=scan or self._must_scan)
        self._must_scan = False

    def _document(self, uri: str, *, scan: bool) -> Document | None:
        """None if it is no page, or the wiki has a fault, of which the user hears from the next check."""
        try:
            self._compile(scan=scan)
            _ = self._session.compilation.statements
        except WikigraphError:
            return None
        path = self._session.path_of(file_of(uri))
        return self._session.document(path) if path else None

    def _say(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self._lsp.window_show_message(types.ShowMessageParams(kind, f"wikigraph: {message}"))

    def _initialize(self, params: types.InitializeParams) -> None:
        self._session.codec = self._lsp.workspace.position_codec
        uri = params.workspace_folders[0].uri if params.workspace_folders else self._lsp.workspace.root_uri
        if (root := to_fs_path(uri or "")) and os.path.isdir(root):
            os.chdir(root)  # The wiki is the one that a command would find there.
            self._session.root = Path(root)

    def _opened(self, params: types.DidOpenTextDocumentParams) -> None:
        opened = params.text_document
        self._session.put(opened.uri, opened.version, opened.text)
        self._sent.pop(opened.uri, None)
        self._check_soon(scan=True)

    def _changed(self, params: types.DidChangeTextDocumentParams) -> None:
        uri, version = params.text_document.uri, params.text_document.version
        self._session.put(uri, version, self._lsp.workspace.get_text_document(uri).source)
        self._check_soon(scan=False)

    def _closed(self, params: types.DidCloseTextDocumentParams) -> None:
        self._session.close(params.text_document.uri)
        self._check_soon(scan=True)

    def _check_soon(self, *, scan: bool) -> None:
        self._must_scan |= scan
        self._check_in(_PAUSE_SECONDS)

    def _check_in(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, self._check)

    def _check(self) -> None:
        session, started = self._session, time.monotonic()
        scan = self._must_scan or started >= self._scan_due
        try:
            self._compile(scan=scan)
            self._publish(findings.diagnostics(session))
            self._fault = ""
            session.compilation.prepare()
        except Exception as error:
            self._report(error)
        if scan:
            wait = min(_LONGEST_WAIT_SECONDS, max(_SCAN_SECONDS, (time.monotonic() - started) / _SCAN_SHARE))
            self._scan_due = time.monotonic() + wait
        if session.buffers:
            self._check_in(max(_PAUSE_SECONDS, self._scan_due - time.monotonic()))

    def _report(self, error: Exception) -> None:
        """In place of findings that would go stale. It is said once, unless it stands in an open file."""
        file, line, message = place_of(error) or ("", 1, "")
        buffer, found = self._session.buffers.get(file), {}
        if file:
            lines = decode(buffer.data) if buffer else "\n" * line
            place = Text(lines, self._session.codec).line_range(line)
            found[file] = [
                types.Diagnostic(place, message, types.DiagnosticSeverity.Error, source=findings.SOURCE)
            ]
        if (fault := cause_of(error)) != self._fault and not (buffer and self._fault):
            self._say(fault, types.MessageType.Error)
            if is_bug(error) and os.environ.get("WIKIGRAPH_DEBUG"):
                traceback.print_exception(error)
        self._fault = fault
        self._publish(found)

    def _publish(self, by_file: dict[str, list[types.Diagnostic]]) -> None:
        """Each file's, if they or its text changed. A file that is left out loses those that it had."""
        session, now = self._session, {}
        for file, found in by_file.items():
            buffer = session.buffers.get(file)
            now[session.uri_of(file)] = buffer.version if buffer else None, found
        gone: dict[str, tuple[int | None, list[types.Diagnostic]]] = dict.fromkeys(self._sent, (None, []))
        for uri, (version, found) in (gone | now).items():
            if self._sent.get(uri) != (version, found):
                self._lsp.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(uri, found, version)
                )
        self._sent = now

    def _outline(self, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol] | None:
        document = self._document(params.text_document.uri, scan=False)
        return navigation.outline(document) if document else None

    def _pages(self, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        self._compile(scan=True)
        session, compilation = self._session, self._session.compilation
        return [
            types.SymbolInformation(
                location=types.Location(session.uri_of(session.site.listing.pages[path]), navigation.TOP),
                name=compilation.statements.identities[path].title,
                kind=types.SymbolKind.File,
                container_name=path,
            )
            for path in completion.pages_named(compilation, params.query)
        ]

    def _actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        is_wanted = not params.context.only or types.CodeActionKind.QuickFix in params.context.only
        document = self._document(params.text_document.uri, scan=True) if is_wanted else None
        if document is None or self._fault:
            return []
        actions = list(findings.offered_fixes(self._session, document, params.range))
        abilities = self._lsp.client_capabilities.text_document
        resolves = abilities and abilities.code_action and abilities.code_action.resolve_support
        if resolves and "edit" in resolves.properties:
            return actions
        for action in actions:
            with suppress(WikigraphError):
                findings.with_edit(self._session, action)
        return [each for each in actions if each.edit]

    def _resolve(self, action: types.CodeAction) -> types.CodeAction:
        self._compile(scan=True)
        return action if action.edit else findings.with_edit(self._session, action)

    def _rename(self, params: types.RenameParams) -> types.WorkspaceEdit:
        if (document := self._document(params.text_document.uri, scan=True)) is None:
            raise WikigraphError(self._fault or "This file is no page of the wiki.")
        path, _ = _page_to_rename(self._session, document, params.position)
        plan = self._told(plan_rename(self._session, path, params.new_name))
        self._renamed = plan.renames
        return workspace_edit(self._session, plan.changes, plan.renames)

    def _will_rename(self, params: types.RenameFilesParams) -> types.WorkspaceEdit | None:
        """The editor moves the file in any case, so a refusal can only be said."""
        moves = [(Path(file_of(each.old_uri)), Path(file_of(each.new_uri))) for each in params.files]
        ours, self._renamed = self._renamed, []
        if moves == ours:  # Some editors ask again while they carry out a rename, whose links are made.
            return None
        try:
            self._compile(scan=True)
            inside = [each for each in moves if each[0].is_relative_to(self._session.site.project.wiki)]
            if inside[1:]:
                raise WikigraphError("Move one file or folder at a time.")
            plans = [self._told(plan_move(self._session.compilation, *each)) for each in inside]
        except WikigraphError as error:
            self._say(f"The links stay as they were. {error}", types.MessageType.Warning)
            return None
        return workspace_edit(self._session, plans[0].changes) if plans else None

    def _told(self, plan: Plan) -> Plan:
        if plan.notes:
            self._say(" ".join(plan.notes))
        return plan


def _page_to_rename(
    session: Session, document: Document, position: types.Position
) -> tuple[str, types.Range]:
    if (target := navigation.target_at(session, document, position)) is None:
        if any(each.line == position.line + 1 and each.level > 1 for each in document.page.headings):
            raise WikigraphError(
                "Only pages can be renamed, not headings. Put the cursor on a link or the title."
            )
        return document.path, types.Range(position, position)
    if target.found.kind != "page":
        raise WikigraphError(f"'{target.link.target}' is no page. `wikigraph mv` moves other files.")
    if target.found.tied:
        raise WikigraphError(
            f"This link could mean {' or '.join(target.found.tied[:5])}. Rename from the page."
        )
    return target.found.path, navigation.range_of(document, target.link)


def _prepare_rename(session: Session, document: Document, position: types.Position) -> object:
    path, place = _page_to_rename(session, document, position)
    return types.PrepareRenamePlaceholder(place, name_of(path))
