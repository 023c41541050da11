"""What a page's name and folders say it is for. ontology/core.ttl has the names."""

from functools import cache, partial
from typing import Literal

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import PRIVATE, WG, Term
from wikigraph.policy.project import Project
from wikigraph.read.discover import name_of

# A page with a day in its name, or the note of a week or a month.
_DATED = lazy_pattern(r".*(?<!\d)\d{4}[-_.]\d\d[-_.]\d\d(?!\d)|(?:.*\.)?\d{4}-[WQwq]?\d\d?\Z")
_FOLDER_DECORATION = lazy_pattern(r"(?i)\A[\d_. -]+|(?<=[a-z])[ _-]?notes\Z")


class Purposes:
    def __init__(self, project: Project) -> None:
        self._names = cache(partial(project.vocabulary.name_pattern, WG.Page))
        self._flavor = project.flavor

    def of(self, page: str) -> Literal["archive", "guide", "record", ""]:
        name = name_of(page)
        above = [*page.split("/")[:-1], *self._flavor.levels_above(name)]
        folders = [_FOLDER_DECORATION.sub("", each) for each in above]

        def lies_in(kind: Term) -> bool:
            return any(map(self._names(kind).match, folders))

        if lies_in(PRIVATE.archiveFolder) or self._names(PRIVATE.archiveName).match(name):
            return "archive"
        if lies_in(PRIVATE.guideFolder) or self._names(PRIVATE.guideName).match(name):
            return "guide"
        is_record = _DATED.match(name) or self._names(PRIVATE.recordName).match(name)
        return "record" if is_record or lies_in(PRIVATE.recordFolder) else ""

    def is_only_its_source(self, page: str, wanted: str) -> bool:
        """Whether a namesake of the wanted page is a source, which a subject is often named after."""
        is_raw = self._names(PRIVATE.rawFolder).match
        here, there = (any(map(is_raw, each.split("/")[-3:-1])) for each in (page, wanted))
        return here and not there
