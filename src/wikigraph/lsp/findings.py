"""The findings of `check` as diagnostics, and the remedies of `fix` as code actions."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import date
from typing import cast

from lsprotocol import types

from wikigraph.base.errors import WikigraphError
from wikigraph.check.finding import Hit
from wikigraph.check.place import span_of
from wikigraph.check.run import Check
from wikigraph.edit.fix import page_to_mend, plan_fixes
from wikigraph.lsp.changes import workspace_edit
from wikigraph.lsp.session import Document, Session

SOURCE = "wikigraph"
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
}


def diagnostics(session: Session) -> dict[str, list[types.Diagnostic]]:
    """For each open page, by its file."""
    paths = {file: path for file in session.buffers if (path := session.path_of(file))}
    hits, found = _hits(session, paths.values()), {}
    for file, path in paths.items():
        document = session.document(path)
        found[file] = [_diagnostic(session, document, hit) for hit in hits[path]]
    return found


def _hits(session: Session, paths: Collection[str]) -> dict[str, list[Hit]]:
    found = defaultdict(list)
    if paths:
        for hit in Check(session.compilation, today=date.today(), pages=set(paths), is_hurried=True).hits:
            found[hit.path].append(hit)
    return found


def _diagnostic(session: Session, document: Document, hit: Hit) -> types.Diagnostic:
    text = document.text
    row = text.row(hit.line)
    return types.Diagnostic(
        range=text.range(*span_of(session.site, hit, text.lines[row], text.starts[row])),
        message=f"{hit.message}\n{hit.help}".strip(),
        severity=_SEVERITIES[hit.severity],
        code=hit.rule,
        source=SOURCE,
    )


def offered_fixes(session: Session, document: Document, chosen: types.Range) -> Iterator[types.CodeAction]:
    """For the findings on the chosen lines. They have no edit yet, since trying one takes a whole check."""
    for hit in _hits(session, [document.path])[document.path]:
        is_chosen = chosen.start.line <= hit.line - 1 <= chosen.end.line
        if is_chosen and (edited := page_to_mend(session.compilation, hit)):
            where = "" if edited == document.path else f" in {edited}"
            yield types.CodeAction(
                title=f"Fix {hit.rule}{where}: {hit.message}",
                kind=types.CodeActionKind.QuickFix,
                diagnostics=[_diagnostic(session, document, hit)],
                data=[hit.rule, hit.path, hit.subject],
            )


def with_edit(session: Session, action: types.CodeAction) -> types.CodeAction:
    rule, path, subject = cast(list[str], action.data)
    fixes = plan_fixes(session.site, today=date.today(), select=[rule], pages={path}, subject=subject)
    if not fixes.draft.changes:
        raise WikigraphError(
            f"Nothing was changed. This {rule} is gone, or its fix would lose a fact or add a finding."
        )
    action.edit = workspace_edit(session, fixes.draft.changes.values())
    return action
