"""`wikigraph validate`, `lint` and `check`."""

import shlex
from collections.abc import Callable, Iterable
from datetime import date
from pathlib import Path
from typing import Any

import click
import msgspec

from wikigraph.base.errors import WikigraphError
from wikigraph.base.process import NotResident, is_resident
from wikigraph.base.text import counted
from wikigraph.check import reports, saved_report
from wikigraph.check.accept import accept_findings
from wikigraph.check.baseline import configured_baseline
from wikigraph.check.finding import SEVERITIES
from wikigraph.check.rules import KINDS, Kind
from wikigraph.check.run import Check
from wikigraph.cli.findings_text import as_text
from wikigraph.cli.options import (
    Location,
    allow_service_option,
    format_option,
    from_here,
    names_option,
    print_json,
    reads_wiki,
    say,
    today_option,
)
from wikigraph.cli.output import output_file
from wikigraph.cli.targets import locate_targets, pages_among, targets_argument
from wikigraph.export.formats import choose_format, serialize_triples
from wikigraph.flavors.detect import wiki_below
from wikigraph.graph.inner_wikis import wikis_inside
from wikigraph.graph.site import Site
from wikigraph.history.compounding import compounding, compounding_sentence
from wikigraph.policy.state import stamp_lint

_FILE = click.Path(path_type=Path, dir_okay=False)
_UNTIL_EXIT: list[Check] = []  # Freeing a large check would only delay the end.
_OPTIONS = [
    targets_argument,
    format_option("text", "json", "sarif", "github", "markdown"),
    click.option(
        "--fail-on",
        type=click.Choice([*SEVERITIES, "never"]),
        help="The mildest finding that gives exit 1.  [default: the config's, else error]",
    ),
    names_option("--select", "Run only these rules."),
    names_option("--ignore", "Leave out these rules."),
    click.option(
        "--show-info", is_flag=True, help="In text, list info findings too. Otherwise they are counted."
    ),
    click.option("--baseline", type=_FILE, help="Report only the findings that this file does not hold."),
    click.option(
        "--since", metavar="REV", help="Report only the findings that this git revision does not have."
    ),
    click.option("--no-baseline", is_flag=True, help="Leave out the baseline that the config names."),
    click.option(
        "--write-baseline",
        "new_baseline",
        type=_FILE,
        help="Accept today's findings into this file, and exit 0.",
    ),
    click.option(
        "--save-report", is_flag=True, help="Also write meta/lint-report-YYYY-MM-DD.md in the wiki."
    ),
    today_option,
    allow_service_option,
    reads_wiki(),
]
_report_option = click.option(
    "--report", "report_file", type=_FILE, help="Write the W3C SHACL validation report to this file."
)


def _checking(command: Callable[..., int]) -> Callable[..., int]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@click.command()
@_report_option
@_checking
def validate(**options: Any) -> int:
    """Check page types against their SHACL shapes."""
    return _run(("shape",), **options)


@click.command()
@_checking
def lint(**options: Any) -> int:
    """Find dead links, orphans, stale claims and other rot."""
    return _run(("lint",), **options)


@click.command()
@_report_option
@click.option("--watch", is_flag=True, help="Check again at every change, until Ctrl-C.")
@_checking
def check(watch: bool, **options: Any) -> int:
    """Validate and lint, on one compile."""
    if not watch:
        return _run(KINDS, **options)
    if options["new_baseline"] or options["save_report"] or options["report_file"]:
        raise click.UsageError("--watch writes no file. Run it without --watch for that.")
    if options["since"] is not None:
        raise click.UsageError("--watch follows the files alone. Leave out --since, or use a baseline.")
    from wikigraph.cli.watch import keep_running

    seen: set[object] = set()
    return keep_running(options["location"], lambda: _run(KINDS, seen=seen, **options))


def _run(
    kinds: tuple[Kind, ...],
    *,
    location: Location,
    targets: tuple[Path, ...],
    output_format: str,
    fail_on: str | None,
    select: list[str],
    ignore: list[str],
    show_info: bool,
    baseline: Path | None,
    since: str | None,
    no_baseline: bool,
    new_baseline: Path | None,
    save_report: bool,
    today: date,
    allow_service: bool,
    report_file: Path | None = None,
    seen: set[object] | None = None,
) -> int:
    named, change = locate_targets(location, targets), None
    if since is not None:
        if new_baseline or save_report or report_file:
            raise WikigraphError("A baseline or a report file covers the whole wiki. Leave out --since.")
        if is_resident():  # The daemon's graph stays with the files.
            raise NotResident
        from wikigraph.review.findings import Since, found_earlier

        project = location.open(allow_service=allow_service)
        change = Since(project, since, lambda earlier: found_earlier(earlier, today, kinds, select, ignore))
    compilation = change.compilation if change else location.compile(allow_service=allow_service)
    site, pages = compilation.site, pages_among(compilation.site, named)
    if pages is not None and (new_baseline or save_report or report_file):
        raise WikigraphError("A baseline or a report file covers the whole wiki. Leave out the page files.")
    if site.flavor.home not in site.project.wiki.parents and not site.project.config.flavor:
        _name_wiki_below(site)
    fail_on = fail_on or site.project.config.fail_on
    run = Check(
        compilation,
        today=today,
        kinds=kinds,
        select=select,
        ignore=ignore,
        pages=pages,
        is_hurried=pages is not None,  # A few pages are checked at every edit.
        baseline=None if new_baseline or no_baseline else baseline or "configured",
    )
    _UNTIL_EXIT[:] = [run]
    hits, baselined = change.brought(run) if change else run.hits, run.baselined
    if report_file:
        data = serialize_triples(run.validation, choose_format(None, report_file), site.project.prefixes)
        with output_file(report_file) as stream:
            stream.write(data)
    if new_baseline:
        hits, baselined = [], len(run.every_hit)
        accept_findings(run, new_baseline)
        is_configured = new_baseline.resolve() == configured_baseline(site.project)
        use = "" if is_configured else " Pass it as --baseline, or set `baseline` in the config."
        say(f"Wrote {new_baseline} with {counted(baselined, 'finding')}.{use}")
    report = reports.Report(
        site, hits, run.rules, len(site.listing.pages if pages is None else pages), baselined, since=since
    )
    if seen is not None:
        report = msgspec.structs.replace(report, earlier=frozenset(seen))
        seen.clear()
        seen.update(hit.identity for hit in hits)
    if "lint" in kinds and pages is None and not change:
        report = msgspec.structs.replace(report, compounding=compounding(run.compilation))
    if save_report:
        is_partial = bool(select or ignore) or "lint" not in kinds
        say(f"Saved {saved_report.save_report(report, today, is_partial=is_partial)}.")
    if "lint" in kinds and pages is None and not select and not change:
        stamp_lint(site.project, today)
    _print(
        report,
        output_format,
        with_info=show_info or bool(select) or fail_on == "info",
        is_whole=bool(select) or pages is not None,
        has_log=bool(compilation.logs),
    )
    failing = () if fail_on == "never" else SEVERITIES[: SEVERITIES.index(fail_on) + 1]
    return int(any(hit.severity in failing for hit in hits))


def _name_wiki_below(site: Site) -> None:
    shown, is_configured = site.flavor.shown_folder, site.project.view.kind(site.project.config_file)
    if not is_configured and (beside := sum(not path.startswith(shown) for path in site.listing.pages)) > 1:
        command = shlex.join(["wikigraph", "check", from_here(site.project.wiki / shown)])
        site.project.feedback.notice(
            f"{beside:,} pages here are no part of the {site.flavor.tool} site. `{command}` leaves them out."
        )
    elif (below := wiki_below(site.listing)) and (folder := site.project.wiki / below[0]) != site.flavor.home:
        command = shlex.join(["wikigraph", "check", from_here(folder)])
        site.project.feedback.notice(
            f"Most pages are kept with {below[1]}. `{command}` reads them as it does."
        )
    elif not is_configured and (inner := wikis_inside(site.project)):
        command = shlex.join(["wikigraph", "check", from_here(site.project.wiki / inner[0])])
        site.project.feedback.notice(f"{inner[0]} is a wiki of its own. `{command}` checks just that.")


def _print(
    report: reports.Report, output_format: str, *, with_info: bool, is_whole: bool, has_log: bool
) -> None:
    if output_format in ("json", "sarif"):
        print_json(reports.as_json(report) if output_format == "json" else reports.as_sarif(report))
    elif output_format == "text":
        _print_lines(as_text(report, with_info=with_info, is_whole=is_whole))
    else:
        _print_lines(reports.as_github(report) if output_format == "github" else reports.as_markdown(report))
    is_info_hidden = output_format == "text" and not with_info
    say(
        report.sentence(from_here(report.site.project.wiki)) + (_about_info(report) if is_info_hidden else "")
    )
    if report.compounding and has_log:
        say(compounding_sentence(report.compounding))


def _about_info(report: reports.Report) -> str:
    """Dead links are named, since a first run gives many a true one as info."""
    about_targets = report.rules_about_targets()
    hidden = [hit for hit in report.hits if hit.severity == "info"]
    dead = sum(hit.rule in about_targets for hit in hidden)
    among = f", with {counted(dead, 'link')} that may be dead" if dead else ""
    return f" --show-info lists the info findings{among}." if hidden else ""


def _print_lines(lines: Iterable[str]) -> None:
    click.echo("".join(line + "\n" for line in lines), nl=False)
