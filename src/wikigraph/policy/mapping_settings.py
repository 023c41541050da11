"""The `[types]`, `[keys]` and `[sections]` tables of the config."""

import msgspec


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
