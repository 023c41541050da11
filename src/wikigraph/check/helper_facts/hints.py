"""What a dead link may have meant: a page, another file, or a heading of its own page."""

from functools import cached_property, lru_cache
from posixpath import basename, normpath, relpath, splitext

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import WG, text_of
from wikigraph.base.text import letters
from wikigraph.check.helper_facts.source import Source, X
from wikigraph.check.purpose import Purposes
from wikigraph.flavors.flavor import has_extension
from wikigraph.graph.stating.record import Note
from wikigraph.read.discover import folder_of, is_page_name, name_of, without_suffix
from wikigraph.read.links import is_picture_name
from wikigraph.read.page import Heading

_FILE_LIKE = lazy_pattern(r"[/_\d-]")


class Hints:
    """For one pass over the notes, which come page by page."""

    def __init__(self, source: Source) -> None:
        self._source, self._site = source, source.site
        self._purposes = source.project.derived(Purposes)
        self._headings = lru_cache(maxsize=1)(self._headings_of)

    @cached_property
    def _picture_suffixes(self) -> list[str]:
        suffixes = self._source.project.vocabulary.texts(WG.File, X.attachmentSuffix)
        return [f".{each}" for each in suffixes if is_picture_name(f".{each}")]

    @cached_property
    def _document_suffixes(self) -> list[str]:
        ontology = self._source.project.ontology
        return [f".{text_of(each)}" for each in ontology.members(ontology.value(WG.File, X.documentSuffixes))]

    def of(self, note: Note) -> str:
        """Empty unless one name stands out."""
        written = note.found.path if note.found else note.written
        if has_extension(written) and not is_page_name(written):
            return self._moved_file(written, note) or self._converted_picture(note)
        return (
            self._moved_source(note)
            or self._page(written, note)
            or self._document(note)
            or self._own_heading(note)
        )

    def _moved_file(self, written: str, note: Note, within: str = "") -> str:
        """For a relative address, the way from the page. It must lie `within` a folder, if one is named."""
        files = self._site.files
        folder = files.wiki_prefix + folder_of(note.page)
        found = files.named(basename(written), folder)
        if not found or found.tied or (within and f"/{within}/" not in f"/{found.path}"):
            return ""
        is_relative = _form_of(note) == "markdown" and not note.written.startswith("/")
        return (
            relpath("/" + found.path, "/" + folder)
            if is_relative
            else found.path.removeprefix(files.wiki_prefix)
        )

    def _converted_picture(self, note: Note) -> str:
        """The one at the same path in another format."""
        if not is_picture_name(note.written):
            return ""
        files, stem = self._site.files, splitext(note.written)[0]
        folder = files.wiki_prefix + folder_of(note.page)
        names = (stem + suffix for suffix in self._picture_suffixes)
        if _form_of(note) == "wiki":
            found = [match.path for name in names if (match := files.named(name, folder))]
        else:
            found = [path for name in names if (path := files.at(normpath(folder + name)))]
        return stem + splitext(found[0])[1] if len(found) == 1 else ""

    def _moved_source(self, note: Note) -> str:
        """A document that is no page, further down in the folder that the link names."""
        folder = "/".join(each for each in note.written.split("/")[:-1] if each.strip("."))
        return folder and self._moved_file(note.written, note, folder)

    def _document(self, note: Note) -> str:
        """A file that a wikilink names without its extension. Plain words are a subject, and want a page."""
        if _form_of(note) != "wiki" or not _FILE_LIKE.search(note.written):
            return ""
        files = self._site.files
        names = (note.written + suffix for suffix in self._document_suffixes)
        return next((name for name in names if files.named(name, files.wiki_prefix)), "")

    def _own_heading(self, note: Note) -> str:
        """As in a table of contents that lacks its `#`. A wikilink by that name is a page to come."""
        name = letters(note.written)
        if _form_of(note) != "markdown" or not name or "/" in note.written or has_extension(note.written):
            return ""
        heading = self._headings(note.page).get(name)
        if not heading or heading.line <= note.line:
            return ""
        return "#" + self._site.flavor.anchor(heading.text, "markdown")

    def _headings_of(self, page: str) -> dict[str, Heading]:
        return {letters(each.text): each for each in reversed(self._site.pages[page].headings)}

    def _page(self, written: str, note: Note) -> str:
        page, label = note.page, note.link.label if note.link else ""
        path = self._source.suggester.nearest(written, page) or self._by_label(written, page)
        path = path or self._in_folder(written, page, label)
        if not path or (folder_of(written) and self._purposes.is_only_its_source(path, written)):
            return ""
        if (
            _form_of(note) == "markdown"
            and self._site.flavor.writes_extension
            and is_page_name(note.written.partition("#")[0])
        ):
            return relpath("/" + path, "/" + folder_of(page))
        is_spelled_with_folder = letters(written) == letters("".join(without_suffix(path).split("/")[-2:]))
        needs_folder = name_of(path) == name_of(written) or is_spelled_with_folder
        is_flat = not self._site.flavor.writes_extension  # GitHub serves a page by its name alone.
        return without_suffix(path) if needs_folder and not is_flat else self._site.link_name(path)

    def _in_folder(self, written: str, page: str, label: str) -> str | None:
        """The page in a link's folder whose title or alias is the link's last part, or its label."""
        folder = folder_of(written)
        for name in filter(None, (written.removeprefix(folder), label) if folder else ()):
            found = self._site.resolver.link(name, folder)
            is_clear = found.kind == "page" and not found.tied and not found.anchor
            if is_clear and found.path != page and folder_of(found.path) == folder:
                return found.path
        return None

    def _by_label(self, written: str, page: str) -> str | None:
        """The page that `ADR-5` means, or `Module: billing`."""
        resolver, (kind, _, name) = self._site.resolver, written.partition(": ")
        paths = [resolver.record(written)]
        if name.strip():
            found = resolver.link(name, folder_of(page))
            named = found.path if found.kind == "page" and not found.tied else None
            # Without the kind in its folder's name, `Book: Dune` may be another thing than `Dune`.
            nearest = self._source.suggester.nearest
            near = filter(None, (named, nearest(name), nearest(name + "-md")))
            paths += [each for each in near if letters(kind)[:-1] in letters(folder_of(each))]
        return next((each for each in paths if each and each != page), None)


def _form_of(note: Note) -> str:
    return note.link.form if note.link else ""
