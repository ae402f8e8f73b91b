"""Remember what was derived from an immutable result for as long as that result lives."""

from collections.abc import Callable, Hashable
from functools import cached_property, wraps
from typing import Any, Concatenate

MOST_REMEMBERED = 64
_UNKNOWN: Any = object()


class Memo:
    """Mix into a frozen dataclass. A global cache would keep one visitor's patients alive."""

    @cached_property
    def remembered(self) -> dict[Hashable, Any]:
        return {}


def memoised[M: Memo, **P, R](
    function: Callable[Concatenate[M, P], R],
) -> Callable[Concatenate[M, P], R]:
    """Cache a function's latest results on its first argument; the others must be hashable."""

    @wraps(function)
    def cached(owner: M, /, *args: P.args, **kwargs: P.kwargs) -> R:
        key, known = (function, args, tuple(kwargs.items())), owner.remembered
        value = known.get(key, _UNKNOWN)
        if value is _UNKNOWN:
            if len(known) >= MOST_REMEMBERED:
                known.clear()
            known[key] = value = function(owner, *args, **kwargs)
        return value

    return cached
