"""The `[events]` table of the config: what `record` writes for each event."""

import msgspec


class Event(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass
