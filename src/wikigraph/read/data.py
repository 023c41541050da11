"""Another tool's YAML as plain data."""

import yaml

from wikigraph.read.page import Unreadable
from wikigraph.read.yaml_repair import compose

_MOST_VALUES = 200_000


def plain_yaml(text: str) -> object:
    """Maps, lists and strings. A tag such as `!!python/name` constructs nothing. Raises ValueError."""
    left = _MOST_VALUES

    def plain(node: yaml.Node | None) -> object:
        nonlocal left
        if (left := left - 1) < 0:
            raise ValueError(f"it expands past {_MOST_VALUES:,} values")
        if isinstance(node, yaml.MappingNode):
            return {key.value: plain(value) for key, value in node.value if isinstance(key, yaml.ScalarNode)}
        if node and node.tag == "!ENV":  # MkDocs' variables, and then the value for when none is set.
            return plain(node.value[-1]) if isinstance(node, yaml.SequenceNode) and node.value[1:] else None
        if isinstance(node, yaml.SequenceNode):
            return list(map(plain, node.value))
        return node and node.value

    try:
        return plain(compose(text))
    except Unreadable as error:
        raise ValueError("it is nested too deep") from error
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError("it is not valid YAML" + (f" at line {mark.line + 1}" if mark else "")) from error
