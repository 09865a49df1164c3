"""What every public function does with a keyword that it does not know."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from nandnet.support.errors import NandnetError, did_you_mean

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def checks_keywords(
    *records: Callable[..., object],
) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    """Refuse a keyword that is neither in the function's signature nor a field of the `records`."""

    def decorate(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        known = [
            each.name
            for taker in (function, *records)
            for each in inspect.signature(taker).parameters.values()
            if each.kind != each.VAR_KEYWORD
        ]

        @wraps(function)
        def checked(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
            if unknown := [name for name in named if name not in known]:
                hint = did_you_mean(unknown[0], known) or f"it takes {', '.join(known)}"
                raise NandnetError(f"{function.__name__} has no option `{unknown[0]}`", hint=hint)
            return function(*arguments, **named)

        return checked

    return decorate
