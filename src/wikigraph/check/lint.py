"""Running lint rules, and after a change running each again for just the pages that it can reach."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing
from datetime import date

from wikigraph.base import sparql
from wikigraph.base.errors import WikigraphError, error_in
from wikigraph.base.rdf import OWL, PRIVATE, RDF, Term, ntriples
from wikigraph.check.finding import SEVERITIES, Hit, in_order
from wikigraph.check.helper_facts import WIKI, Group, HelperFacts, groups_for
from wikigraph.check.place import Places
from wikigraph.check.rules import Rule
from wikigraph.check.wording import Wording
from wikigraph.graph.compilation import Compilation, Delta
from wikigraph.graph.display import Display
from wikigraph.graph.literals import date_literal
from wikigraph.policy.layers import is_built_in
from wikigraph.policy.project import Project
from wikigraph.query.answer import Row
from wikigraph.query.store import BackgroundStore, Stores, rows_of

ByPage = dict[str, list[Hit]]


class _Run:
    """One rule, with its findings and how far they are out of date. docs/architecture.md has the scopes."""

    def __init__(self, project: Project, rule: Rule, today: date) -> None:
        assert rule.query is not None
        self.rule, text = rule, rule.query.text
        wants_today = "today" not in text or not sparql.sets_itself(text, "today")
        self.bindings = rule.parameters | project.vocabulary.given(rule.header("given"))
        self.bindings |= {"today": date_literal(today)} if wants_today else {}
        try:
            bound = sparql.with_terms_joined(sparql.bind(text, self.bindings))
            self.query = sparql.with_prefixes(bound, project.prefixes)
        except WikigraphError as error:
            raise error_in(rule.file, None, str(error)) from error
        sparql.keep_offline(self.query, str(rule.file), allow_service=project.allow_service)
        named = sparql.named_iris(self.query)
        self.is_own = not is_built_in(rule.file)  # Then it may read anything, even the time.
        self.scope = rule.header("scope") or "wiki"
        self.groups = groups_for(named)
        self.terms = named - {RDF.type}
        if self.scope == "axioms":
            own = (
                triple for triple, file in project.ontology.triples.items() if file and not is_built_in(file)
            )
            self.terms |= {term for triple in own for term in triple} - {RDF.type}
        edges = project.vocabulary.edges
        self.edges = (edges if PRIVATE.stated in named else edges & named) if self.scope == "edges" else set()
        self.paths = [each for each in self.edges if f":{each[each.rfind('#') + 1 : -1]}+" in text]
        self.has_run = False
        self.hits: ByPage = {}
        self.stale: set[Term] | None = None  # None is all.
        self.changed: set[Term] = set()  # Those whose facts changed, and whose readers are not yet stale.

    @property
    def is_scoped(self) -> bool:
        return self.scope in ("page", "edges", "sharing")


class Lint:
    def __init__(self, compilation: Compilation) -> None:
        self._compilation, self._helpers = compilation, HelperFacts(compilation, date.min)
        self._runs: dict[str, _Run] = {}
        self._store: BackgroundStore | None = None  # Kept until the next, since a large one is slow to free.

    def follow(self, delta: Delta) -> None:
        self._helpers.follow(delta)
        iris = self._compilation.site.iris
        restated = {iris.get(path) or delta.site.removed[path] for path in delta.pages}
        for run in self._runs.values():
            for path in delta.site.removed:
                run.hits.pop(path, None)
            # A line may have moved though no fact did.
            if delta.is_sweeping or (not run.is_scoped and not run.hits.keys().isdisjoint(delta.pages)):
                run.stale = None
            if run.stale is not None:
                run.stale |= restated if run.is_scoped else set()
                run.changed.update(*(delta.subjects[term] for term in run.terms & delta.subjects.keys()))

    def start(
        self, rules: Sequence[Rule], today: date, pages: Collection[str] | None
    ) -> Callable[[], dict[str, ByPage]]:
        """The queries run in the background. Call the result for their findings, complete for `pages`."""
        self._turn_to(today)
        for rule in rules:
            if rule.name not in self._runs:
                self._runs[rule.name] = _Run(self._compilation.project, rule, today)
        runs = [self._runs[rule.name] for rule in rules]
        iris = self._compilation.site.iris
        wanted = None if pages is None else {iris[path] for path in pages if path in iris}
        due: list[tuple[_Run, set[Term] | None]] = []
        with closing(BackgroundStore()) as store:
            self._store, loader = store, _Loader(self._compilation, self._helpers, store)
            # What is loaded for one rule is seen by the next, so those that read little go first.
            for batch in _batches(runs, is_whole=wanted is None):
                self._catch_up({group for run in batch for group in run.groups})
                now = [(run, owners) for run in batch if (owners := self._due(run, wanted)) is None or owners]
                for run, owners in sorted(now, key=lambda each: each[1] is None):
                    due.append((run, owners))
                    if not run.is_own:
                        loader.load(run, None if owners is None else self._around(run, owners, end=0))
                        store.ask(run.query)

        def finish() -> dict[str, ByPage]:
            for run, owners in due:
                self._keep(run, self._rows(run, store), owners)
            return {run.rule.name: run.hits for run in runs}

        return finish

    def helper_facts(self, named: Collection[Term], today: date) -> list[str]:
        """For another query, the groups that these terms call for, in pieces of N-Quads."""
        self._turn_to(today)
        self._helpers.refresh(groups := groups_for(named))
        return [text for group in groups for text in self._helpers.texts[group].values()]

    def _turn_to(self, today: date) -> None:
        if today != self._helpers.today:
            self._helpers, self._runs = HelperFacts(self._compilation, today), {}

    def _catch_up(self, groups: set[Group]) -> None:
        self._helpers.refresh(groups)
        changes = self._helpers.take_changes()
        for run in self._runs.values():
            for group in run.groups:
                run.changed |= changes.owners.get(group, set())
            if run.is_own or WIKI in run.changed or (run.changed and not run.is_scoped):
                run.stale = None
            elif run.stale is not None and run.changed:
                run.stale |= self._around(run, run.changed, end=1)
                for group in run.groups if run.scope == "sharing" else ():
                    run.stale |= self._helpers.sharing(group, changes.lost_keys.get(group, ()))
            run.changed = set()

    def _due(self, run: _Run, wanted: set[Term] | None) -> set[Term] | None:
        """The pages to run a rule for. None is all."""
        every = self._compilation.site.paths
        if not run.is_scoped:
            return None if run.stale is None else set()
        if wanted is None:
            return None if run.stale is None or 2 * len(run.stale) > len(every) else every.keys() & run.stale
        run.stale = set(every) if run.stale is None else run.stale
        return run.stale & wanted

    def _around(self, run: _Run, owners: set[Term], end: int) -> set[Term]:
        """With `end` 0, all that a rule reads for these pages. With 1, all that read these."""
        index, found = self._compilation.index, set(owners)
        for edge in run.edges:
            side, frontier, seen = index.side(edge, end), owners, set[Term]()
            while frontier:
                reached = {other for each in frontier for other in side.get(each, ())} - seen
                seen |= reached
                frontier = reached if edge in run.paths else set()
            found |= seen
        for group in run.groups if run.scope == "sharing" else ():
            found |= self._helpers.sharing(group, self._helpers.keys_of(group, owners))
        return found

    def _rows(self, run: _Run, store: BackgroundStore) -> list[Row]:
        try:
            if run.is_own:
                helpers = (text for group in run.groups for text in self._helpers.texts[group].values())
                rows = self._compilation.follower(Stores).select(run.query, also="".join(helpers))
            else:
                rows = rows_of(store.next_answer())
        except (SyntaxError, OSError, RuntimeError, ValueError) as error:
            raise error_in(run.rule.file, None, f"the rule could not run: {error}") from error
        if not all("page" in row for row in rows):
            raise error_in(run.rule.file, None, "the rule gave a row with no ?page. Bind it in every branch.")
        return rows

    def _keep(self, run: _Run, rows: list[Row], owners: set[Term] | None) -> None:
        paths, places = self._compilation.site.paths, Places(self._compilation)
        wording, found = Wording(run.rule, run.bindings, Display(self._compilation)), defaultdict(list)
        for row in rows:
            if owners is None or row["page"] in owners:
                path, line = places.of(row["page"], row.get("property"), row.get("value"), run.rule.file)
                found[path].append(wording.hit(row, path, line))
        run.has_run = True
        if owners is None:
            run.hits, run.stale = {}, set()
        elif run.stale is not None:
            run.stale = (run.stale - owners) & paths.keys()
            for owner in owners:
                run.hits.pop(paths[owner], None)
        run.hits |= {path: once(run.rule, hits) if hits[1:] else hits for path, hits in found.items()}


def _batches(runs: list[_Run], *, is_whole: bool) -> list[list[_Run]]:
    """A first run on the whole wiki goes alone, so that the store works while the next facts are made."""
    first = [run for run in runs if is_whole and not run.has_run]
    return [[run for run in runs if run not in first], *([run] for run in first)]


class _Loader:
    """Gives a store what each rule names, of the pages that it reads, and nothing twice."""

    def __init__(self, compilation: Compilation, helpers: HelperFacts, store: BackgroundStore) -> None:
        self._compilation, self._helpers, self._store = compilation, helpers, store
        self._predicates = set(compilation.facts.predicates())
        self._loaded: dict[object, set[Term] | None] = {}

    def load(self, run: _Run, owners: set[Term] | None) -> None:
        compilation = self._compilation
        texts: list[str] = []
        classes = compilation.index.side(RDF.type, 1)
        for term in sorted(run.terms & (self._predicates | classes.keys())):
            if (new := self._new(term, owners)) is None or new:
                texts += self._facts(term, new)
        for group in run.groups:
            if (new := self._new(group, owners and owners | {WIKI})) is None or new:
                by_owner = self._helpers.texts[group]
                texts += by_owner.values() if new is None else (by_owner.get(each, "") for each in new)
        if run.scope == "axioms" and self._new(OWL.Ontology, None) is None:
            texts.append(
                ntriples(
                    t for t in compilation.project.ontology.triples if t[2] in run.terms and t[1] == RDF.type
                )
            )
        self._store.load("".join(texts).encode())

    def _new(self, piece: object, owners: set[Term] | None) -> set[Term] | None:
        loaded = self._loaded.get(piece, set())
        if loaded is None:
            return set()
        self._loaded[piece] = None if owners is None else loaded | owners
        return None if owners is None else owners - loaded

    def _facts(self, term: Term, owners: set[Term] | None) -> Iterator[str]:
        facts, index = self._compilation.facts, self._compilation.index
        if owners is None:
            yield "".join([f"{s} {term} {o} .\n" for s, o in facts.pairs(term)])
            members: Iterable[Term] = index.subjects(RDF.type, term)
        else:
            for subject in owners if term in self._predicates else ():
                yield from (f"{subject} {term} {value} .\n" for value in index.objects(subject, term))
            members = (each for each in owners if facts.holds(each, RDF.type, term))
        yield "".join([f"{each} {RDF.type} {term} .\n" for each in members])


def once(rule: Rule, hits: Iterable[Hit]) -> list[Hit]:
    """Of the rows that agree on the rule's `once` variables, the gravest and then the first."""
    names, chosen = rule.header("once").split(), dict[object, Hit]()
    for hit in sorted(
        hits, key=lambda each: (SEVERITIES.index(each.severity), in_order(each), each.message, each.help)
    ):
        chosen.setdefault(tuple(map(hit.row.get, names)) if names else (in_order(hit), hit.message), hit)
    return list(chosen.values())
