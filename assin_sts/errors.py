"""The one error that users see."""

import difflib
from collections.abc import Iterable
from typing import Any

from assin_sts.messages import Message


class AssinError(Exception):
    """A problem that the user can fix. Its message gives the place, the cause and the cure.

    The product raises it with a code of `assin_sts.messages` and that code's values. Any other
    program can raise it with a sentence, like an ordinary exception.
    """

    def __init__(self, code: Any = "", /, *more: Any, **values: Any) -> None:
        self.message = Message(str(code), **values)
        super().__init__(str(self.message), *more)


def unknown_name(code: str, name: str, valid: Iterable[str], **values: Any) -> AssinError:
    """The error for a name that is not one of `valid`, with the closest valid name as
    a suggestion.
    """
    names = list(valid)
    close = difflib.get_close_matches(name, names, n=1)
    guess = Message("did_you_mean", name=close[0]) if close else ""
    return AssinError(code, name=name, names=names, guess=guess, **values)
