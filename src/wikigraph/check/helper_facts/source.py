"""What every group of helper facts is made from."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from functools import cached_property

from wikigraph.base.rdf import PRIVATE, RDF, XSD, Term, Triple, literal
from wikigraph.check.suggest import Suggester
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.statements import Note, Oddity
from wikigraph.read.discover import name_of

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
    def page_names(self) -> Suggester:
        return Suggester({name_of(path): self.site.link_name(path) for path in self.site.listing.pages})
