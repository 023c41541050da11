"""Writing a check's findings to a baseline, with those that only CI would have."""

from collections import Counter
from pathlib import Path

from wikigraph.base.errors import WikigraphError
from wikigraph.base.text import counted
from wikigraph.check.baseline import write_baseline
from wikigraph.check.clone import as_cloned
from wikigraph.check.run import Check
from wikigraph.graph.compilation import Compilation


def accept_findings(check: Check, file: Path) -> None:
    accepted, project = _identities(check), check.compilation.project
    try:
        clone = as_cloned(project)
        more = _identities(check.again_on(Compilation(clone))) - accepted if clone else Counter()
    except WikigraphError as error:
        project.feedback.notice(f"A clone lacks what git ignores, and a check of it would stop: {error}")
        more = Counter()
    if more:
        project.feedback.notice(
            "A clone lacks what git ignores and what submodules hold, so it has "
            f"{counted(more.total(), 'more finding')}. The baseline accepts those too."
        )
    write_baseline(file, accepted + more, {rule.name for rule in check.rules})


def _identities(check: Check) -> Counter[tuple[str, str, str]]:
    return Counter(hit.identity for hit in check.every_hit + check.covered_by_shapes)
