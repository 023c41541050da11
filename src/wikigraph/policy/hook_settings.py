"""The `[hooks]` table of the config: a switch for each behaviour of the agent hooks."""

import msgspec


class HookSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass
