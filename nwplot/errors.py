"""The errors that users are meant to read, and how they name an option."""

from collections.abc import Callable
from contextvars import ContextVar


class NwplotError(ValueError):
    """Bad input or usage. The message gives the cause, the place and the remedy."""


def _as_keyword(option: str, *values: object) -> str:
    if not values:
        return option
    return f"{option}={values[0] if len(values) == 1 else list(values)!r}"


# The command line puts its own spelling here.
spelling: ContextVar[Callable[..., str]] = ContextVar("spelling", default=_as_keyword)


def spelled(option: str, *values: object) -> str:
    """An option as its user would type it: `sigma_t=2` in Python, `--sigma-t 2` in a shell."""
    return spelling.get()(option, *values)


class OptionError(NwplotError):
    """A fault in one option, whose name opens the message."""

    def __init__(self, option: str, complaint: str) -> None:
        super().__init__(option, complaint)
        self.option = option
        self._message = f"{spelled(option)} {complaint}"

    def __str__(self) -> str:
        return self._message


def no_effect(option: str, reason: str) -> OptionError:
    return OptionError(option, f"has no effect {reason}; leave it out")


def needs(option: str, other: str) -> OptionError:
    return OptionError(option, f"has no effect without {spelled(other)}; give both, or neither")
