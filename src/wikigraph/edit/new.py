"""`new`: a page that is laid out as its shapes ask, and filed as this wiki files such pages."""

from datetime import date

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import WG, Term
from wikigraph.base.text import fold_key, fold_name
from wikigraph.edit.draft import Draft, Outcome
from wikigraph.edit.habits import habits_of
from wikigraph.edit.index import collective_names, list_new_page
from wikigraph.edit.lock import locked
from wikigraph.edit.log import Happening, add_entry
from wikigraph.edit.names import page_name, safe_name
from wikigraph.edit.prose import one_line
from wikigraph.edit.template import PageTemplate, Settings, content_type, lacking, with_new_page
from wikigraph.graph.site import Site
from wikigraph.insight.usage import Usage, commonest
from wikigraph.policy.project import Project
from wikigraph.read.discover import folder_of, name_of


def new_page(project: Project, type_name: str, title: str, settings: Settings, today: date) -> Outcome:
    """Make the page, list it in the index and log it. All three are written, or none."""
    title = one_line(title, "title")
    with locked(project):
        site = Site(project)
        kind = content_type(site, type_name)
        usage = Usage(site)
        path = f"{_folder_for(site, kind, usage)}{_free_name(site, title)}.md"
        habits = habits_of(site, usage, kind, path)
        template = PageTemplate(site, path, site.project.vocabulary.spelling(kind), title, today, habits)
        template.set(settings)
        template.add_required_keys()
        draft = with_new_page(Draft(site), path, template.text(template.empty_sections()))
        lacks = lacking(draft, path)
        draft, notes = list_new_page(draft, path)
        draft = add_entry(draft, Happening(today, "create", title, [path]))
        return Outcome(draft.save(), [f"Still to fill in: {lacks}.", *notes] if lacks else notes)


def _free_name(site: Site, title: str) -> str:
    """A second page of one name, even in another folder, would take over links to the first."""
    name = page_name(site, title)
    if taken := next(
        (path for path in site.listing.pages if fold_name(name_of(path)) == fold_name(name)), None
    ):
        raise WikigraphError(f"The page {taken} already has that name. Edit it, or choose another title.")
    if (known := site.resolver.link(name, "")).loose:
        raise WikigraphError(
            f"The page {known.path} has that title or alias, so links by it lead there. "
            "Edit it, or choose another title."
        )
    return name


def _folder_for(site: Site, kind: Term, usage: Usage) -> str:
    """Where such pages are; else a folder named for them; else where types mix; else a new folder."""
    if kind in usage.types:
        return commonest(map(folder_of, usage.types[kind]))
    names = collective_names(site.project.vocabulary, kind)
    folders = {folder_of(path) for path in site.listing.pages if "/" in path and not path.startswith("../")}
    folders |= {each.name + "/" for each in site.project.wiki.iterdir() if each.is_dir()}
    for folder in sorted(folders - set(site.listing.skipped), key=lambda each: (each.count("/"), each)):
        if fold_key(folder.split("/")[-2]) in map(fold_key, names):
            return folder
    if site.flavor.page_folder is not None:
        return site.flavor.page_folder
    homes = [commonest(map(folder_of, pages)) for each, pages in usage.types.items() if each not in WG]
    if kind not in WG and len(homes) > 1 and 2 * homes.count(commonest(homes)) > len(homes):
        return commonest(homes)
    is_flat = 2 * sum("/" not in path for path in usage.pages) > len(usage.pages)
    return "" if is_flat else safe_name(names[0], "-") + "/"
