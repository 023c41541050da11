"""Before the model reads a prompt: the pages that bear on a question, and now and then the wiki's rules."""

import re
from collections import Counter
from contextlib import closing
from datetime import date

from wikigraph.agent.detect import asks_to_save, is_debugging, is_synthesis_question
from wikigraph.agent.protocol import HookInput, Reply, paragraphs
from wikigraph.agent.session import Session
from wikigraph.agent.turns import begin_turn
from wikigraph.agent.wording import from_root, wiki_rules
from wikigraph.base.rdf import WG
from wikigraph.base.text import nfc, printable, shorten
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.site import Site
from wikigraph.insight.ranking import rank
from wikigraph.insight.search_index import SearchIndex
from wikigraph.read.discover import name_of
from wikigraph.read.page import Page

_RULES_EVERY, _QUIET_PROMPTS = 25, 5
_MOST_PAGES = 5
_EVERYWHERE = 500  # Passages. The index lists only so many for a word, so a page may have it unlisted.
_LONGEST_READ = 5000
_LINK_TARGET = re.compile(r"\[\[([^\s\[\]|][^\[\]|\n]{0,200})(?:\||\]\])")
# These make a prompt a question, and say nothing of its subject.
_ASKING = re.compile(
    r"(?i)\b(?:compare|contrast|best|better|relate[ds]?|relationship|trade[- ]?offs?|differ(?:ences?)?"
    r"|between|ways?|approach|cho+se|decided?|pick(?:ed)?"
    r"|pros|cons|explain|know|please|versus|vs)\b"
)


def respond(session: Session, given: HookInput, today: date) -> Reply:
    begin_turn(session)
    session.progress.prompts += 1
    restates = session.settings.restate_rules and _rules_are_due(session, given.prompt)
    if restates:
        session.progress.rules_stated_at = session.progress.prompts
    session.save_progress()
    is_question = session.settings.related_pages and is_synthesis_question(given.prompt)
    return Reply(
        paragraphs(
            _about_question(session.site, given.prompt) if is_question else "",
            wiki_rules(session.project) if restates else "",
        )
    )


def _rules_are_due(session: Session, prompt: str) -> bool:
    last = session.progress.rules_stated_at
    since = session.progress.prompts - (last or 0)
    if last is not None and since < _QUIET_PROMPTS:
        return False
    if asks_to_save(prompt):
        return True
    return not is_debugging(prompt) and (since >= _RULES_EVERY or names_a_page(session.site, prompt))


def _spaced(text: str) -> str:
    return " " + " ".join(re.findall(r"[^\W_]+", nfc(text).casefold())) + " "


def names_a_page(site: Site, prompt: str) -> bool:
    """A one-word name may be any word, so it counts only as `[[Name]]`, `Name.md` or "the Name page"."""
    prompt = prompt[:_LONGEST_READ]
    if any(site.resolver.link(target, "").kind == "page" for target in _LINK_TARGET.findall(prompt)):
        return True
    text = _spaced(prompt)
    named = (path for path in site.listing.pages if _is_named(_spaced(name_of(path)), text))
    return any(site.identify(path, Page()).role == WG.ContentPage for path in named)


def _is_named(name: str, text: str) -> bool:
    if not name.strip() or name not in text:
        return False
    return len(name.split()) > 1 or any(f"{name}{word} " in text for word in ("md", "page", "wiki page"))


def _about_question(site: Site, prompt: str) -> str:
    lines = _bearing_pages(site, _ASKING.sub(" ", prompt))
    found = (
        "\n".join(["These wiki pages already bear on this question:", *lines])
        + '\n`wikigraph context "QUESTION"` gives their relevant passages.'
        if lines
        else "No wiki page seems to cover this question yet."
    )
    return f"{found} An answer that adds something lasting may belong in an analysis or decision page."


def _bearing_pages(site: Site, subject: str) -> list[str]:
    needs_owlrl = site.project.rules.may_need_owlrl
    # Where `auto` means the rules anyway, it shares its cached index with `wikigraph context`.
    compilation = Compilation(site, reasoner="rules" if needs_owlrl else "auto")
    if needs_owlrl:
        _ = compilation.statements  # A cached index would skip the notice of what was left out.
    with closing(SearchIndex(compilation)) as index:
        ranking = rank(index, subject)
        close = _close_matches(site, index, ranking.terms, ranking.pages)
        return [_page_line(site, index, path) for path in close[:_MOST_PAGES]]


def _close_matches(site: Site, index: SearchIndex, terms: list[str], pages: list[str]) -> list[str]:
    """Those with most of the words, or one of them in their name. A stray word in common is no match."""
    words = {term.strip('"*') for term in terms}
    # The index stems words but also counts a description as a name, so a word's start must be there too.
    named = {
        passage.path
        for passage in index.passages([f"names : {term}" for term in terms])
        if any(word[:4] in site.link_name(passage.path).casefold() for word in words)
    }
    matched: Counter[str] = Counter()
    for term in terms:
        passages = index.passages([term])
        matched.update(pages if len(passages) >= _EVERYWHERE else {each.path for each in passages})
    return [path for path in pages if path in named or 2 * matched[path] > len(terms)]


def _page_line(site: Site, index: SearchIndex, path: str) -> str:
    doubts = [
        f"{each.mark} [[{site.link_name(each.other)}]]" if each.other else each.mark
        for each in index.doubts(path)[:2]
    ]
    line = f"- [[{site.link_name(path)}]] ({'; '.join([from_root(site, path), *doubts])})"
    description = shorten(index.description(path), 200)
    return printable(f"{line}: {description}" if description else line)
