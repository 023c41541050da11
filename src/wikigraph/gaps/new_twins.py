"""The warning for a new page that is much like an old one."""

from datetime import date
from pathlib import Path

from wikigraph.check.rules import rules_in_force
from wikigraph.check.run import Check
from wikigraph.graph.compilation import Compilation

_RULE = "near-duplicate"


def twin_warnings(compilation: Compilation, file: Path, today: date) -> list[str]:
    site = compilation.site
    path = next((path for path, each in site.listing.pages.items() if Path(each) == file), None)
    rule = compilation.project.derived(rules_in_force).get(_RULE)
    if path is None or rule is None or not rule.enabled:
        return []
    hits = Check(compilation, today=today, select=[_RULE]).every_hit
    others = {site.paths.get(hit.row.get("subject", "")) for hit in hits if hit.path == path}
    others |= {hit.path for hit in hits if hit.row.get("subject") == site.iris[path]}
    return [
        f"{other} may be about the same subject. If it is, write there and delete the new page."
        for other in sorted(filter(None, others))
    ]
