"""The settings that fit a wiki as it already is, for the config that `init` writes."""

from collections.abc import Sequence
from datetime import date

import msgspec

from wikigraph.base.feedback import Collected
from wikigraph.base.text import counted
from wikigraph.check.habits import Habit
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
    for habit in _habits(project, profiles, today):
        name, share = habit.rule.name, f"{habit.count:,} of {counted(habit.among, habit.noun)}"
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
        elif name not in fit.severities:
            fit.severities[name] = "off" if habit.rule.severity == "info" else "info"
            fit.notes.append(f'Chose {name} = "{fit.severities[name]}", as it fires on {share}.')
    return fit


def _habits(project: Project, profiles: Sequence[str], today: date) -> list[Habit]:
    config = b"profile = " + msgspec.json.encode(profiles)
    tree = Overlay(project.tree, {str(project.config_file): config})
    trial = Project(project.wiki, cache=project.cache.enabled, feedback=Collected(), tree=tree)
    return Check(Compilation(trial), today=today).habits()


def _profile_for(project: Project, habit: Habit, chosen: Sequence[str], today: date) -> str | None:
    """One with its own version of the shape, which the pages do not break as a habit."""
    for profile in sorted(layers.known_profiles() - set(chosen)):
        if (layers.BUILT_IN / layers.SHAPES / "profiles" / profile / habit.rule.file.name).exists():
            habits = _habits(project, [*chosen, profile], today)
            if all(each.rule.name != habit.rule.name for each in habits):
                return profile
    return None
