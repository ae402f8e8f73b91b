"""One name for each column from a header of several rows."""

from collections import Counter
from functools import reduce
from itertools import accumulate, zip_longest

from svmea_core.data.names import is_unit, name_key


def joined(rows: list[list[str]]) -> list[str]:
    return reduce(lambda lower, upper: _joined(upper, lower), reversed(rows))


def unit_in(cell: str) -> str:
    bare = cell.strip("()[]")
    return bare if bare != cell or is_unit(bare) else ""


def _with_unit(name: str, cell: str) -> str:
    unit = cell.strip("()[]")
    return name if unit in ("", "-") or f"({unit})" in name else f"{name} ({unit})"


def _latest(group: str, above: str) -> str:
    return above or group


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """One name from two rows: a name over its unit or description, or a group over its names."""
    rows = zip_longest(upper, lower, fillvalue="")
    pairs = [(above, "" if below == above else below) for above, below in rows]
    over = [above for above, below in pairs if below]
    if all(over) and len(set(over)) == len(over):
        units = any(unit_in(below) for _, below in pairs)
        return [_with_unit(above, below) if units else above for above, below in pairs]
    groups = list(accumulate([above for above, _ in pairs], _latest))
    counts = Counter(map(name_key, lower))
    return [
        f"{group} {below}".strip() if below and counts[name_key(below)] > 1 else below or above
        for group, (above, below) in zip(groups, pairs, strict=True)
    ]
