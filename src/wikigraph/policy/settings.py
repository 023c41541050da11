"""The config's tables `[events]`, `[hooks]`, `[types]`, `[keys]` and `[sections]`."""

import tomllib
from pathlib import Path
from typing import Annotated

import msgspec

DEFAULTS_FILE = Path(__file__).with_name("events.toml")


class Event(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A setting that is None was left out."""

    page: str | None = None  # A path from the wiki root, with {n}, {id} or {name}. Empty for no page.
    type: str | None = None
    set: dict[str, str | int | bool] | None = None
    callout: Annotated[str, msgspec.Meta(pattern=r"^[\w-]*\Z")] | None = None
    log: bool | None = None
    hot: bool | None = None

    @property
    def is_logged(self) -> bool:
        return not self.page if self.log is None else self.log


def events_in_force(configured: dict[str, Event]) -> dict[str, Event]:
    """The defaults, each with the settings that the config gives it, and the config's own events."""
    defaults = tomllib.loads(DEFAULTS_FILE.read_text(encoding="utf-8"))["events"]
    events = msgspec.convert(defaults, dict[str, Event])
    for name, event in configured.items():
        given = {key: value for key, value in msgspec.structs.asdict(event).items() if value is not None}
        events[name] = msgspec.structs.replace(events.get(name, Event()), **given)
    return events


class HookSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    session_context: bool = True
    lint_reminder: bool = True
    related_pages: bool = True
    restate_rules: bool = True
    check_writes: bool = True
    record_activity: bool = True
    filing_reminder: bool = True
    filed_summary: bool = True
    record_shutdown: bool = True
    start_daemon: bool = True


class TypeSetting(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    iri: str | None = None
    spellings: tuple[str, ...] = ()
    description: str = ""
    keys: tuple[str, ...] = ()
    sections: tuple[str, ...] = ()


class KeySetting(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    iri: str | None = None
    spellings: tuple[str, ...] = ()
    description: str = ""
    datatype: str | None = None
    link: bool = False
    inverse: str | None = None


class SectionSetting(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    edge: str | None = None
    spellings: tuple[str, ...] = ()
