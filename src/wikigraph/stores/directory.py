"""The pages that a triple store holds, so that they can be named and found without the wiki on disk."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

import msgspec

from wikigraph.base.errors import WikigraphError, did_you_mean
from wikigraph.base.rdf import Term, text_of
from wikigraph.base.text import fold_name, nfc
from wikigraph.graph.iris import page_iri
from wikigraph.graph.names import LinkNames, suffixes
from wikigraph.read.discover import without_suffix

_MOST_LISTED = 5


class Stored(msgspec.Struct, frozen=True):
    """A page, a missing page or a file."""

    iri: Term
    page_path: str | None
    label: str  # A page's title, a missing page's name, or a file's path.

    @property
    def base(self) -> str:
        iri = text_of(self.iri)
        if self.page_path is None:
            return iri.partition(".missing/")[0].partition(".file/")[0]
        stem = text_of(page_iri("", self.page_path))
        # `a.markdown` keeps its extension in the IRI when there is an `a.md` too.
        return iri.removesuffix("%2E" + self.page_path.rpartition(".")[2]).removesuffix(stem)


class Directory:
    def __init__(self, nodes: Iterable[Stored], graphs: Mapping[str, str]) -> None:
        """`graphs` has the base of each wiki that the config names."""
        by_base: dict[str, list[Stored]] = defaultdict(list)
        for node in nodes:
            by_base[node.base].append(node)
        wikis = _wiki_names(by_base, graphs)
        self._wikis = {wikis[base]: held for base, held in by_base.items()}
        self.names: dict[Term, str] = {}
        for wiki, held in self._wikis.items():
            start = f"{wiki}:" if len(wikis) > 1 else ""
            links = LinkNames(node.page_path for node in held if node.page_path)
            for node in held:
                self.names[node.iri] = start + (links.of(node.page_path) if node.page_path else node.label)

    def find(self, written: str) -> Term:
        """The page that a name or `wiki:name` means."""
        target = nfc(written.strip().removeprefix("[[").removesuffix("]]").partition("|")[0])
        wiki = next((each for each in self._wikis if target.startswith(each + ":")), "")
        name = target[len(wiki) + 1 :].strip() if wiki else target
        searched = [self._wikis[wiki]] if wiki else self._wikis.values()
        found = sorted((rank, node.iri) for held in searched for rank, node in _matches(held, name))
        best = [iri for rank, iri in found if rank == found[0][0]]
        if not best:
            hint = did_you_mean(target, self.names.values())
            raise WikigraphError(f"No page in the store is named '{target}'.{hint}")
        if len(best) > 1:
            choices = " or ".join(f"'{self.names[iri]}'" for iri in best[:_MOST_LISTED])
            raise WikigraphError(f"'{target}' could be {choices}. Give one of those, or its <IRI>.")
        return best[0]


def _matches(nodes: list[Stored], name: str) -> Iterable[tuple[int, Stored]]:
    """The nodes that fit the name, ranked as links resolve: path, end of path, any case, then label."""
    stem = without_suffix(name.lstrip("/"))
    folded = fold_name(stem)
    for node in nodes:
        path = without_suffix(node.page_path or "")
        tests = (
            path == stem,
            stem in suffixes(path),
            folded in suffixes(fold_name(path)),
            fold_name(name) in (fold_name(node.label), *suffixes("" if path else fold_name(node.label))),
        )
        if name and any(tests):
            yield tests.index(True), node


def _wiki_names(bases: Iterable[str], graphs: Mapping[str, str]) -> dict[str, str]:
    """A wiki's name in the config, else the last part of its base, else the whole base."""
    configured = {base: name for name, base in graphs.items()}
    short = {
        base: configured.get(base) or unquote(base.rstrip("/#:").rpartition("/")[2].rpartition(":")[2])
        for base in bases
    }
    taken = list(short.values())
    return {base: name if taken.count(name) == 1 else base for base, name in short.items()}
