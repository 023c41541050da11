"""Before the model reads a prompt: the pages that bear on a question, and now and then the wiki's rules."""

import re
from datetime import date
from itertools import islice

from wikigraph.agent.detect import asks_to_save, is_debugging, is_synthesis_question
from wikigraph.agent.news import accept_as_found
from wikigraph.agent.protocol import HookInput, Reply, paragraphs
from wikigraph.agent.session import Session
from wikigraph.agent.turns import begin_turn
from wikigraph.agent.wording import from_root, wiki_rules
from wikigraph.base.rdf import WG
from wikigraph.base.text import nfc, printable, shorten
from wikigraph.graph.site import Site
from wikigraph.read.discover import name_of
from wikigraph.read.page import Page
from wikigraph.retrieval.page_facts import NO_FILTER
from wikigraph.retrieval.ranking import Ranking, rank
from wikigraph.retrieval.search_index import Reader, SearchIndex

_RULES_EVERY, _QUIET_PROMPTS = 25, 5
_MOST_PAGES = 5
_BACKLOG = 16  # The most passages that are embedded on the way, which is about a page or two.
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
    accept_as_found(session, today)
    session.progress.prompts += 1
    restates = session.settings.restate_rules and _rules_are_due(session, given.prompt)
    if restates:
        session.progress.rules_stated_at = session.progress.prompts
    session.save_progress()
    is_question = session.settings.related_pages and is_synthesis_question(given.prompt)
    return Reply(
        paragraphs(
            _about_question(SearchIndex.of(session.compilation), given.prompt) if is_question else "",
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


def _about_question(index: SearchIndex, prompt: str) -> str:
    lines = bearing_pages(index, prompt)
    found = (
        "\n".join(["These wiki pages already bear on this question:", *lines])
        + '\n`wikigraph context "QUESTION"` gives their relevant passages.'
        if lines
        else "No wiki page seems to cover this question yet."
    )
    return f"{found} An answer that adds something lasting may belong in an analysis or decision page."


def bearing_pages(index: SearchIndex, prompt: str) -> list[str]:
    """A line for each page that is close to the prompt's subject."""
    subject = _ASKING.sub(" ", prompt[:_LONGEST_READ])

    def find(reader: Reader) -> list[str]:
        ranking = rank(reader, subject, NO_FILTER)
        close = (path for path in ranking.pages if _is_close(reader, ranking, path))
        return [_page_line(reader, path) for path in islice(close, _MOST_PAGES)]

    return index.read(find, _BACKLOG) if subject.strip() else []


def _is_close(index: Reader, ranking: Ranking, path: str) -> bool:
    """By meaning, by most of the words, or by one of them in its name. A stray word in common is no match."""
    if path in ranking.near:
        return True
    held = [term for term in ranking.asked if index.has_term(path, term)]
    name = index.site.link_name(path).casefold()
    # The index stems words but also counts a description as a name, so a word's start must be there too.
    is_named = any(term.strip('"*')[:4] in name and index.has_term(path, f"names : {term}") for term in held)
    return is_named or 2 * len(held) > len(ranking.asked)


def _page_line(index: Reader, path: str) -> str:
    dated = index.facts.dated(path)
    notes = [from_root(index.site, path), *index.facts.marks(path, 2), *([str(dated)] if dated else [])]
    line = f"- {index.facts.cite(path)} ({'; '.join(notes)})"
    description = shorten(index.description(path), 200)
    return printable(f"{line}: {description}" if description else line)
