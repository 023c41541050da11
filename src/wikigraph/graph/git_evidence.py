"""Which content pages the commits behind an ingest changed."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from wikigraph.base.cache import digest
from wikigraph.base.rdf import DCTERMS, WG
from wikigraph.base.text import decode, fold_key
from wikigraph.graph.commits import Change, Commit, Repository
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.names import folder_of
from wikigraph.read.page import Value


class GitEvidence:
    def __init__(self, compilation: Compilation) -> None:
        self._compilation, self._site, self._project = compilation, compilation.site, compilation.project

    @cached_property
    def _repository(self) -> Repository | None:
        outside = [
            Path(self._site.listing.pages[path]) for path in self._compilation.logs if path.startswith("../")
        ]
        return Repository.around(self._project.wiki, self._project.cache, outside)

    @cached_property
    def commits(self) -> list[Commit]:
        """Oldest first."""
        return self._repository.commits[::-1] if self._repository else []

    @cached_property
    def _content_paths(self) -> dict[str, str]:
        assert self._repository is not None
        files, identities = self._site.listing.pages, self._compilation.statements.identities
        return {
            self._repository.path_of(files[p]): p
            for p, each in identities.items()
            if each.role == WG.ContentPage
        }

    def additions(self, log: str) -> dict[str, list[int]]:
        """For each line of a log, the positions in `commits` of those that added it, oldest first."""
        repository, file = self._repository, self._site.listing.pages[log]
        if not repository or not file.startswith(str(repository.top)):
            return {}
        positions = {commit.hash: position for position, commit in enumerate(self.commits)}

        def read() -> dict[str, list[int]]:
            added: dict[str, list[int]] = defaultdict(list)
            patches = repository.log(
                "--reverse", "--patch", "--text", "-U0", "--format=%x00%x01%H", scopes=[file]
            )
            for patch in patches.split(b"\0\1")[1:]:
                name, *lines = decode(patch).split("\n")
                net = Counter(line[1:].strip() for line in lines if line[:1] == "+")
                net.subtract(line[1:].strip() for line in lines if line[:1] == "-")
                for line, count in net.items():
                    if count > 0 and name in positions:
                        added[line[:200]] += [positions[name]] * count
            return added

        return self._project.cache.remember(
            f"log-{digest(log)}", repository.version, dict[str, list[int]], read
        )

    def pages_changed(self, spans: Sequence[Sequence[Commit]]) -> list[set[str]]:
        """For each run of commits, the pages that it really changed and that are still there."""
        changes = [
            []
            if any(commit.is_cut_off for commit in span)
            else [
                change
                for commit in span
                for change in commit.changes
                if change.after and change.path in self._content_paths
            ]
            for span in spans
        ]
        if any(commit.is_cut_off for span in spans for commit in span):
            self._project.feedback.notice(
                "This is a shallow clone, so git cannot show what every ingest changed."
            )
        added = self._added_values([change for each in changes for change in each if change.before])
        return [
            {
                path
                for change in each
                if not self._only_reciprocates(
                    path := self._content_paths[change.path], added.get(change.before + change.after)
                )
            }
            for each in changes
        ]

    def _added_values(self, edits: list[Change]) -> dict[str, list[Value] | None]:
        """For each edit, the frontmatter values that it added, or None if it did anything else."""
        cache, limits = self._project.cache, self._project.config.limits
        key = digest(self._project.vocabulary.spellings[DCTERMS.modified], limits)
        known = (cache.read("edits", key, dict[str, list[Value] | None]) or {}) if edits else {}
        new = [edit for edit in edits if edit.before + edit.after not in known]
        for start in range(0, len(new) if self._repository else 0, 500):
            assert self._repository is not None
            batch = new[start : start + 500]
            blobs = self._repository.blobs(
                sorted({blob for edit in batch for blob in (edit.before, edit.after)})
            )
            for edit in batch:
                both = edit.before in blobs and edit.after in blobs
                known[edit.before + edit.after] = (
                    self._difference(blobs[edit.before], blobs[edit.after]) if both else None
                )
        if new:
            cache.write("edits", key, known)
        return known

    def _difference(self, before: bytes, after: bytes) -> list[Value] | None:
        from wikigraph.read.blocks import body_of, find_blocks
        from wikigraph.read.parse import parse_page

        old_body, new_body = (
            body_of(text, find_blocks(text)).strip() for text in map(decode, (before, after))
        )
        if old_body != new_body:
            return None
        # Whoever adds a reciprocal key often sets `updated` too.
        stamps = set(map(fold_key, self._project.vocabulary.spellings[DCTERMS.modified]))
        old, new = (
            {
                (v.key, v.subkey, v.text): v
                for v in parse_page(data, self._project.config.limits).values
                if v.text and fold_key(v.key) not in stamps
            }
            for data in (before, after)
        )
        return [value for key, value in new.items() if key not in old] if old.keys() <= new.keys() else None

    def _only_reciprocates(self, path: str, added: list[Value] | None) -> bool:
        return bool(added) and all(self._is_reciprocal(path, value) for value in added or ())

    def _is_reciprocal(self, path: str, value: Value) -> bool:
        """Whether the value is an edge whose target states the same edge the other way round."""
        vocabulary, site = self._project.vocabulary, self._site
        key = vocabulary.keys.get(fold_key(value.key))
        if not key or key.term not in vocabulary.inverses:
            return False
        stated = self._compilation.facts.stated.get(vocabulary.inverses[key.term], {})
        targets = [
            site.resolver.link(name, folder_of(path))
            for name in [link.target for link in value.links] or [value.text]
        ]
        return all(
            each.kind == "page" and (site.iris[each.path], site.iris[path]) in stated for each in targets
        )
