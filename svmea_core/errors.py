"""The one error that users are meant to read, and the checks of settings that raise it."""

from collections.abc import Collection
from numbers import Integral, Real

OUT_OF_MEMORY = "The computer ran out of memory. Try fewer rows or attributes."


class InputError(ValueError):
    """Input that svmea refuses.

    Parameters
    ----------
    message : str
        The cause and the remedy, in plain text. Pages show it too, so it names no command-line
        option.
    option : str
        The option that applies the remedy, for the command line to add.
    """

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option


def check_choice(what: str, value: object, allowed: Collection[str]) -> None:
    if not isinstance(value, str) or value not in allowed:
        raise InputError(f"The {what} is {value!r}. Choose from: {', '.join(allowed)}.")


def check_count(what: str, value: object, low: int, high: float = float("inf")) -> None:
    if not (isinstance(value, Integral) and low <= int(value) <= high):
        span = f"of at least {low:,}" if high == float("inf") else f"from {low:,} to {high:,}"
        raise InputError(f"The {what} is {value!r}. Give a whole number {span}.")


def check_fraction(what: str, value: object, example: float) -> None:
    if not (isinstance(value, Real) and 0 < float(value) < 1):
        raise InputError(f"The {what} is {value!r}; give a fraction such as {example}.")
