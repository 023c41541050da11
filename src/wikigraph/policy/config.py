"""`.wiki/config.toml`: its settings, their defaults, and errors that point at the line."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from wikigraph.base.errors import WikigraphError, did_you_mean, error_in
from wikigraph.base.text import read_text
from wikigraph.policy.settings import Event, HookSettings, KeySetting, SectionSetting, TypeSetting
from wikigraph.read.page import Limits
from wikigraph.read.tree import Tree, View

T = TypeVar("T")
_type_info = cache(msgspec.inspect.type_info)
VERSION = 1
_USUAL_KEYS = ("type",)
# msgspec does not say which key of such a table is wrong.
_EXPECTED: dict[str, tuple[tuple[type, ...], str]] = {
    "rules": ((str, dict), '"error", "warning", "info" or "off"'),
    "ignore": ((list,), 'a list of rules, such as ["orphan"]'),
    "prefixes": ((str,), 'an IRI in quotes, such as "https://schema.org/"'),
    **dict.fromkeys(("types", "keys", "sections"), ((dict,), "a table of its own, such as [keys.year]")),
}


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A TOML table whose unknown keys are mistakes."""


class OtherWiki(Table, frozen=True):
    base: str | None = None
    path: str | None = None


class Config(Table, frozen=True):
    version: Annotated[int, msgspec.Meta(ge=1)] = VERSION
    wiki: str | None = None
    name: Annotated[str, msgspec.Meta(min_length=1)] | None = None
    base: str | None = None
    profile: str | tuple[str, ...] = ()
    flavor: str | None = None
    index: str | None = None
    exclude: tuple[str, ...] = ()
    limits: Limits = Limits()
    required_keys: tuple[str, ...] = _USUAL_KEYS
    reciprocity: Literal["link", "typed", "inferred"] = "link"
    ingest_operations: tuple[str, ...] = ()
    fail_on: Literal["error", "warning", "info", "never"] = "error"
    baseline: Annotated[str, msgspec.Meta(min_length=1)] | None = None
    ignore_links: tuple[str, ...] = ()
    rules: dict[str, str | dict[str, Any]] = {}
    ignore: dict[str, tuple[str, ...]] = {}
    primary_wiki: str | None = None
    wikis: dict[str, OtherWiki] = {}
    events: dict[str, Event] = {}
    hooks: HookSettings = HookSettings()
    type_keys: tuple[str, ...] = ()
    prefixes: dict[str, str] = {}
    types: dict[str, TypeSetting] = {}
    keys: dict[str, KeySetting] = {}
    sections: dict[str, SectionSetting] = {}

    @property
    def names_required_keys(self) -> bool:
        return self.required_keys is not _USUAL_KEYS

    @property
    def profiles(self) -> tuple[str, ...]:
        return (self.profile,) if isinstance(self.profile, str) else self.profile


def load_config(file: Path, view: View | None = None) -> Config:
    view = view or View(Tree())
    if not view.kind(file):
        return Config()
    try:
        settings = tomllib.loads(view.text(file))
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise error_in(
            file,
            int(line[1]) if line else read_text(file).rstrip().count("\n") + 1,
            f"this is not valid TOML: {error}",
        ) from error
    if isinstance(version := settings.get("version"), int) and version > VERSION:
        raise setting_error(
            file, "version", f"version {version} is from a newer wikigraph. Upgrade wikigraph."
        )
    _check_table(file, settings, _type_info(Config), "")
    return _converted(file, settings, Config, "")


def _converted(file: Path, table: object, kind: type[T], name: str) -> T:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$.")
        setting = re.sub(r"\[[^\]]*\]|`", "", f"{name}.{place}").strip(".")
        raise setting_error(file, setting, f"'{setting}' has a wrong value. {cause}.") from error


def _check_table(file: Path, value: object, kind: msgspec.inspect.Type, name: str) -> None:
    """Name an unknown setting or choice, and the nearest right one. msgspec would only say it is wrong."""
    if isinstance(kind, msgspec.inspect.LiteralType) and value not in kind.values:
        hint = did_you_mean(str(value), map(str, kind.values))
        raise setting_error(file, name, f"'{name}' cannot be '{value}'.{hint}")
    if not isinstance(value, dict):
        return
    for key, inner in value.items():
        dotted = f"{name}.{key}".lstrip(".")
        if isinstance(kind, msgspec.inspect.DictType):
            if name in _EXPECTED and not isinstance(inner, _EXPECTED[name][0]):
                raise setting_error(file, dotted, f"'{key}' has a wrong value. Write {_EXPECTED[name][1]}.")
            _check_table(file, inner, kind.value_type, dotted)
            if isinstance(kind.value_type, msgspec.inspect.StructType):
                _converted(file, inner, kind.value_type.cls, dotted)
        elif isinstance(kind, msgspec.inspect.StructType):
            fields = {field.encode_name: field.type for field in kind.fields}
            if key not in fields:
                raise setting_error(
                    file, dotted, f"there is no setting '{dotted}'.{did_you_mean(key, fields)}"
                )
            _check_table(file, inner, fields[key], dotted)


def setting_error(file: Path, setting: str, message: str) -> WikigraphError:
    """An error at the line of a dotted setting, as near as the text of the file shows it."""
    text = re.sub(r"(?m)^\s*#.*", lambda match: "\n" * match[0].count("\n"), read_text(file))
    parts = setting.split(".")
    # The words of a table's header may also stand in earlier tables.
    dotted = r"""["']?\s*\.\s*["']?""".join(map(re.escape, parts[:2]))
    header = re.search(rf"""(?m)^[ \t]*\[\s*{dotted}["']?\s*[.\]]""", text)
    position = header.start() if header else None
    for part in parts:
        if found := re.compile(rf"(?<![\w-]){re.escape(part)}[\"']?\s*[=.\]]").search(text, position or 0):
            position = found.start()
    return error_in(file, None if position is None else text.count("\n", 0, position) + 1, message)
