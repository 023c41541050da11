"""The `[hooks]` table of the config: a switch for each behaviour of the agent hooks."""

import msgspec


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
