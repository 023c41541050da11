"""New findings as the agent is told them: short, and the gravest first."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from wikigraph.agent.protocol import MOST_BYTES, paragraphs
from wikigraph.agent.wording import from_root
from wikigraph.base.text import counted, fold_key, printable, shorten
from wikigraph.check.finding import SEVERITIES, Hit, in_order
from wikigraph.graph.site import Site

if TYPE_CHECKING:
    from wikigraph.check.rules import Rule

_LONGEST_FINDING, _LONGEST_PLACE = 900, 200
_MOST_FAULTS, _MOST_PLACES = 8, 4
_LAST_LINE_BYTES = 200


def alert(
    site: Site, rules: "Mapping[str, Rule]", hits: list[Hit], written: Collection[str]
) -> tuple[str, list[Hit]]:
    """The text, and the findings that count as told. Those of a written page that do not fit can wait."""
    told = [hit for hit in hits if hit.path not in written]
    sections = [(_gravity(told), 1, _elsewhere(site, rules, told, bool(written)))] if told else []
    room = MOST_BYTES - _LAST_LINE_BYTES - sum(len(text.encode()) + 2 for *_, text in sections)
    pages = [own for path in written if (own := [hit for hit in hits if hit.path == path])]
    left = 0
    for own in sorted(pages, key=_gravity):
        text, fitting = _in_page(site, own, room)
        sections.append((_gravity(own), 0, text))
        room -= len(text.encode()) + 2
        told, left = told + fitting, left + len(own) - len(fitting)
    text = paragraphs(*(text for *_, text in sorted(sections, key=lambda each: each[:2])))
    more = f"\n{left:,} more. `wikigraph check --show-info` on the file lists all." if left else ""
    return text + more, told


def _gravity(hits: list[Hit]) -> int:
    return min(SEVERITIES.index(hit.severity) for hit in hits)


def _in_page(site: Site, hits: list[Hit], room: int) -> tuple[str, list[Hit]]:
    page = from_root(site, hits[0].path)
    lines, fitting = [f"wikigraph found {counted(len(hits), 'new problem')} in the wiki page {page}:"], []
    room -= len(lines[0].encode())
    for hit in sorted(hits, key=lambda hit: SEVERITIES.index(hit.severity)):
        line = f"- line {hit.line}, {_said(site, hit)}"
        room -= len(line.encode()) + 1
        if room < 0:
            break
        lines.append(line)
        fitting.append(hit)
    return "\n".join(lines if fitting else ()), fitting


def _elsewhere(site: Site, rules: "Mapping[str, Rule]", hits: list[Hit], is_beside: bool) -> str:
    """One line for each fault, however many pages have it. Of equally grave ones, the widest come first."""
    faults: dict[tuple[str, str, str], list[Hit]] = {}
    for hit in sorted(hits, key=in_order):
        about = hit.subject if rules[hit.rule].is_grouped else hit.message + hit.help
        faults.setdefault((hit.rule, hit.severity, about), []).append(hit)
    pages = counted(len({hit.path for hit in hits}), "other wiki page" if is_beside else "wiki page")
    lines = [f"wikigraph found {counted(len(hits), 'new problem')} in {pages}:"]
    room, left = MOST_BYTES // 2, len(hits)
    for fault in sorted(faults.values(), key=lambda each: (_gravity(each), -len(each)))[:_MOST_FAULTS]:
        places = (f"{shorten(from_root(site, hit.path), _LONGEST_PLACE)}:{hit.line}" for hit in fault)
        first, *others = dict.fromkeys(places)
        line = f"- {first}, {_said(site, fault[0])}"
        if others:
            unnamed = len(others[_MOST_PLACES:])
            line += f" Also at {', '.join(others[:_MOST_PLACES])}" + (
                f" and {unnamed:,} more." if unnamed else "."
            )
        room -= len(line.encode()) + 1
        if room < 0:
            break
        lines.append(line)
        left -= len(fault)
    return "\n".join(lines + [f"{left:,} more. `wikigraph check --show-info` lists all."] * bool(left))


def _said(site: Site, hit: Hit) -> str:
    return shorten(
        printable(f"{hit.severity}[{hit.rule}]: {hit.message} {_remedy(site, hit)}"), _LONGEST_FINDING
    )


def _remedy(site: Site, hit: Hit) -> str:
    """Pasted into a page that has the key already, a one-way edge's line would repeat it."""
    target, inverse = site.paths.get(hit.row.get("value", "")), hit.row.get("inverse")
    keys = site.project.vocabulary.keys
    for value in site.library.some([target])[target].values if target and inverse else ():
        if (key := keys.get(fold_key(value.key))) and key.term == inverse:
            return f"{hit.help} (`{value.key}` is already at line {value.line}, so make it a list with both.)"
    return hit.help
