"""What every group of helper facts is made from."""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date
from functools import cached_property

from wikigraph.base.rdf import PRIVATE, RDF, XSD, Term, Triple, literal
from wikigraph.base.text import letters
from wikigraph.check.suggest import Suggester, question
from wikigraph.flavors.flavor import has_extension
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.statements import Note, Oddity
from wikigraph.read.discover import folder_of, is_page_name, name_of, pattern_matcher, without_suffix

X = PRIVATE
Triples = Iterator[Triple]
MOST_NAMED = 6  # Pages in one message.


def integer(number: int) -> Term:
    return f'"{number}"^^{XSD.integer}'


class Source:
    def __init__(self, compilation: Compilation, today: date) -> None:
        self.compilation, self.today = compilation, today
        self.site, self.project, self.facts = compilation.site, compilation.project, compilation.facts
        self.pages, self.identities = compilation.pages, compilation.statements.identities
        self._numbers = Counter[Term]()

    def place(
        self, kind: Term, path: str, line: int, *terms: tuple[Term, Term], **texts: str
    ) -> list[Triple]:
        """A new node for something at a line of a page. Each keyword is a property under `x:`."""
        self._numbers[kind] += 1  # By kind, so that one group's text does not depend on another's.
        node = f"{kind[:-1]}{self._numbers[kind]}>"
        return [
            (node, RDF.type, kind),
            (node, X.page, self.site.iris[path]),
            (node, X.line, integer(line)),
            *[(node, predicate, value) for predicate, value in terms],
            *[(node, getattr(X, name), literal(text)) for name, text in texts.items()],
        ]

    def notes(self, oddity: Oddity) -> Iterator[Note]:
        return (note for note in self.compilation.statements.notes if note.oddity == oddity)

    @cached_property
    def suggester(self) -> Suggester:
        return Suggester(self.site.listing.pages)

    def hint(self, written: str, page: str) -> str:
        """What a link in a page may have meant, as a question."""
        if has_extension(written) and not is_page_name(written):  # An attachment that has moved.
            files = self.site.files
            found = files.named(written.rpartition("/")[2], files.wiki_prefix + folder_of(page))
            return question(found.path.removeprefix(files.wiki_prefix) if found and not found.tied else None)
        path = self.suggester.nearest(written, page)
        needs_folder = path and (
            name_of(path) == name_of(written)
            or letters(written) == letters("".join(without_suffix(path).split("/")[-2:]))
        )
        return question(path and (without_suffix(path) if needs_folder else self.site.link_name(path)))

    @cached_property
    def may_stay_missing(self) -> Callable[[str], object]:
        try:
            patterns = self.project.config.ignore_links
            return pattern_matcher(patterns) if patterns else lambda _: False
        except ValueError as error:
            raise self.project.error("ignore_links", f"'ignore_links' has a bad pattern: {error}") from error
