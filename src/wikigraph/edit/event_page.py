"""The page that an event makes, or adds to if it is there."""

import re

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import WG
from wikigraph.base.text import fold_key, fold_name
from wikigraph.edit.draft import Draft
from wikigraph.edit.frontmatter import with_value
from wikigraph.edit.index import list_new_page
from wikigraph.edit.links import Linker
from wikigraph.edit.log import Happening
from wikigraph.edit.names import page_name, safe_name
from wikigraph.edit.prose import appended, inline, quotation
from wikigraph.edit.template import PageTemplate, lacking, meaning_of, with_new_page
from wikigraph.graph.site import Site
from wikigraph.policy.settings import Event
from wikigraph.read.discover import folder_of, name_of, without_suffix

_PLACEHOLDER = re.compile(r"\{(n|id|name)\}")


class EventPage:
    def __init__(self, site: Site, event: Event, happening: Happening, identifier: str) -> None:
        self._site, self._project, self._event = site, site.project, event
        self._happening, self._identifier = happening, identifier
        self._status = self._project.vocabulary.spelling(WG.status)
        self._settings = {
            key: str(value).lower() if isinstance(value, bool) else str(value)
            for key, value in (event.set or {}).items()
        }
        self.path = ""

    def write(self) -> tuple[Draft, list[str]]:
        """The wiki with the page written, and what the user should know."""
        happening = self._happening
        nothing = Draft(self._site), ["The body is empty, so no page was made. Give it on stdin."]
        if not (happening.body or happening.subject or self._identifier):
            return nothing
        self.path = self._find_path()
        if self.path in self._site.listing.pages:
            return self._marked_if_incomplete(self._added_to(), self._sets_status())
        if not happening.body:
            return nothing
        draft, notes = self._marked_if_incomplete(self._made(), True)
        draft, more = list_new_page(draft, self.path)
        return draft, notes + more

    def _find_path(self) -> str:
        *folders, name = without_suffix((self._event.page or "").replace("\\", "/")).split("/")
        for part in (*folders, _PLACEHOLDER.sub("x", name)):
            if not re.search(r"\w", part) or safe_name(part) != part:
                raise self._mistake(
                    "page",
                    "'page' must be a plain path in the wiki. Its file name may hold {n}, {id} and {name}.",
                )
        if not self._event.type:
            raise self._mistake("page", "an event with a 'page' needs a 'type' for it.")
        name = safe_name(_PLACEHOLDER.sub(lambda found: self._filling(found[1], name), name))
        folder = self._existing_folder("".join(each + "/" for each in folders))
        return self._existing_page(folder, name) or f"{folder}{name}.md"

    def _mistake(self, setting: str, message: str) -> WikigraphError:
        return self._project.error(f"events.{self._happening.operation}.{setting}", message)

    def _filling(self, placeholder: str, pattern: str) -> str:
        title, identifier = self._happening.subject, self._identifier
        if placeholder == "n":
            return self._next_number(pattern)
        if not title and not identifier:
            raise WikigraphError(
                f"'{self._happening.operation}' names its page by --id or --title. Give one."
            )
        if placeholder == "id":
            return safe_name(identifier or title, "-")
        return page_name(self._site, title or identifier)

    def _next_number(self, pattern: str) -> str:
        """One past the highest in any folder, and as wide: `ADR-007 Use RDF` is followed by `ADR-008`."""
        start = ".*?".join(
            re.escape(fold_name(part)) for part in _PLACEHOLDER.split(pattern.partition("{n}")[0])[::2]
        )
        folder = fold_name(folder_of(self._event.page or ""))
        # A bare number says nothing outside its own folder, where it may well be a year.
        paths = (path for path in self._site.listing.pages if start or fold_name(folder_of(path)) == folder)
        found = (re.match(rf"{start}([0-9]{{1,9}})", fold_name(name_of(path))) for path in paths)
        highest = max((each[1] for each in found if each), key=int, default="0")
        return str(int(highest) + 1).zfill(len(highest))

    def _existing_folder(self, folder: str) -> str:
        """`Decisions/` will do for `decisions/`. On some systems the two are one."""
        folders = set(map(folder_of, self._site.listing.pages))
        alike = sorted(each for each in folders if fold_name(each) == fold_name(folder))
        return folder if folder in folders or not alike else alike[0]

    def _existing_page(self, folder: str, name: str) -> str | None:
        """The page of that name in the folder, or one of that name and type that was moved elsewhere."""
        site = self._site
        named = [path for path in site.listing.pages if fold_name(name_of(path)) == fold_name(name)]
        kind = self._project.vocabulary.types.get(fold_key(self._event.type or ""))
        here = [path for path in named if folder_of(path) == folder]
        moved = [
            path
            for path, page in site.library.some(named).items()
            if kind in dict(site.identify(path, page).types)
        ]
        return next(iter(here + moved), None)

    def _content(self) -> str:
        happening, parts = self._happening, []
        if callout := self._event.callout:
            title = inline(f"{happening.day}: {happening.subject or self._identifier}".rstrip(": "))
            parts.append(
                "\n".join([f"> [!{callout}] {title}", *(quotation(happening.body) if happening.body else [])])
            )
        elif happening.body:
            parts.append(happening.body)
        return "\n\n".join(parts)

    def _links(self) -> str:
        """They come before the body, where they cannot fill a section that it left empty."""
        others = [path for path in self._happening.pages if path != self.path]
        return "Pages: " + ", ".join(map(Linker(self._site, self.path).in_body, others)) if others else ""

    def _made(self) -> Draft:
        happening = self._happening
        title = happening.subject or name_of(self.path)
        template = PageTemplate(self._site, self.path, self._event.type or "", title, happening.day)
        template.set([*self._settings.items(), *([("id", self._identifier)] if self._identifier else [])])
        body = "\n\n".join(filter(None, (self._links(), self._content())))
        return with_new_page(Draft(self._site), self.path, template.text(body))

    def _added_to(self) -> Draft:
        draft, happening = Draft(self._site), self._happening
        text = draft.text(self.path)
        for key, value in self._settings.items():
            text = self._with_key(text, key, value)
        addition = "\n\n".join(filter(None, (self._links(), self._content())))
        if addition and not text.endswith(f"\n\n{addition}\n"):  # A harness may send one event twice.
            heading = f"## {happening.day} {happening.operation.replace('_', ' ')}"
            heading += f": {inline(happening.subject)}" if happening.subject else ""
            text = appended(text, f"{heading}\n\n{addition}\n")
        return draft.with_text(self.path, text)

    def _with_key(self, text: str, key: str, value: str) -> str:
        if edited := with_value(self._project, text, key, value, replace=True):
            return edited
        raise WikigraphError(
            f"`{key}` could not be set in {self.path} without harm, so nothing was written. "
            f"Give that key one plain value, and see what `wikigraph check` says of the page."
        )

    def _sets_status(self) -> bool:
        return any(meaning_of(self._project, key) == WG.status for key in self._settings)

    def _marked_if_incomplete(self, draft: Draft, may_set_status: bool) -> tuple[Draft, list[str]]:
        """A status that a person gave the page is not ours to change."""
        lacks = lacking(draft, self.path)
        if not lacks:
            return draft, []
        if not may_set_status:
            return draft, [f"{self.path} lacks {lacks}."]
        text = self._with_key(draft.text(self.path), self._status, self._site.project.vocabulary.draft_status)
        return draft.with_text(self.path, text), [f"{self.path} is a draft, as it lacks {lacks}."]
