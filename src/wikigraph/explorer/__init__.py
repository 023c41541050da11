"""The explorer: its scripts, its data, and the published folder."""
