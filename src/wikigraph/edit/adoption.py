"""The settings that fit a wiki as it already is, for the config that `init` writes."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

import msgspec

from wikigraph.base.feedback import Collected
from wikigraph.base.rdf import WG
from wikigraph.base.text import counted
from wikigraph.check.habits import FEWEST_FOR_A_HABIT, Habit
from wikigraph.check.run import Check
from wikigraph.graph.compilation import Compilation
from wikigraph.policy import layers
from wikigraph.policy.project import Project
from wikigraph.read.tree import Overlay


class Fit(msgspec.Struct):
    profiles: list[str]
    severities: dict[str, str] = {}
    notes: list[str] = []


def fit_of(project: Project, profiles: Sequence[str], today: date) -> Fit:
    """A config ends the leniency of a first run, so it must say what that run let pass."""
    fit = Fit(list(profiles))
    check = _trial(project, profiles, today)
    for habit in check.habits:
        name = habit.rule.name
        if habit.rule.kind == "shape" and (profile := _profile_for(project, habit, fit.profiles, today)):
            fit.profiles.append(profile)
            fit.notes.append(f'Chose profile = "{profile}", as the {habit.noun}s have its layout.')
        elif habit.rule.is_grouped:
            fit.notes.append(
                f"Links to {counted(habit.count, 'page')} that nobody has written are now warnings ({name}). "
                "`ignore_links` in the config, or a baseline, accepts those that are meant."
            )
        elif habit.rule.query and habit.is_announced:
            fit.notes.append(
                f"{habit.finding().message} These are now warnings ({name}), which `wikigraph fix` mends."
            )
        elif name not in fit.severities and not _serves_a_key(check, habit):
            fit.severities[name] = "off" if habit.rule.severity == "info" else "info"
            fit.notes.append(
                f'Chose {name} = "{fit.severities[name]}", as it has {counted(habit.count, "finding")}.'
            )
    for name, count in _always_excused(check).items():
        if name not in fit.severities:
            fit.severities[name] = "info"
            fit.notes.append(f'Chose {name} = "info", as no index is meant to list its {count:,} pages.')
    return fit


def _serves_a_key(check: Check, habit: Habit) -> bool:
    """Whether pages ask for the rule by a key, as with a day on which they expire."""
    return any(check.compilation.facts.pairs(WG[each]) for each in habit.rule.header("serves").split())


def _always_excused(check: Check) -> dict[str, int]:
    """The rules that ask for an index, where there are many findings and a first run warns of none."""
    asking = {rule.name for rule in check.rules if rule.header("listed")}
    hits = [hit for hit in check.on_a_first_run() if hit.rule in asking]
    warned = {hit.rule for hit in hits if hit.severity != "info"}
    counts = Counter(hit.rule for hit in hits if hit.rule not in warned)
    return {name: count for name, count in counts.items() if count >= FEWEST_FOR_A_HABIT}


def _trial(project: Project, profiles: Sequence[str], today: date) -> Check:
    config = b"profile = " + msgspec.json.encode(profiles)
    tree = Overlay(project.tree, {str(project.config_file): config})
    trial = Project(project.wiki, cache=project.cache.enabled, feedback=Collected(), tree=tree)
    return Check(Compilation(trial), today=today)


def _profile_for(project: Project, habit: Habit, chosen: Sequence[str], today: date) -> str | None:
    """One with its own version of the shape, which the pages do not break as a habit."""
    for profile in sorted(layers.known_profiles() - set(chosen)):
        if (layers.BUILT_IN / layers.SHAPES / "profiles" / profile / habit.rule.file.name).exists():
            habits = _trial(project, [*chosen, profile], today).habits
            if all(each.rule.name != habit.rule.name for each in habits):
                return profile
    return None
