"""LaTeX and long overbars as plain operators, before the lexer sees them.

Each replacement is padded to the length of what it replaces, so errors still point at the user's
own text.
"""

import re
from collections.abc import Callable
from functools import partial

_MEANINGS = {
    "¬": "overline bar widebar lnot neg sim",
    "·": "cdot land wedge times bullet &",
    "+": "lor vee",
    "⊕": "oplus veebar",
    "⊙": "odot",
    "↑": "uparrow barwedge",
    "↓": "downarrow",
    "→": "to implies rightarrow Rightarrow longrightarrow Longrightarrow",
    "↔": "iff equiv leftrightarrow Leftrightarrow longleftrightarrow Longleftrightarrow",
    "'": "prime",
    "Σ": "sum Sigma",
    "Π": "prod Pi",
    "1": "top",
    "0": "bot",
    "[": "{",
    "]": "}",
    "": "left right big Big bigl bigr quad qquad displaystyle , ; : ! ( ) [ ]",
}
_COMMANDS = {name: mark for mark, names in _MEANINGS.items() for name in names.split()} | {" ": ""}

_Rewrite = tuple[str, str | Callable[[re.Match[str]], str]]
_LATEX: list[_Rewrite] = [
    (r"\\(?:text|mathrm|mathit|operatorname)\s*\{([\w ]+)\}", r" \1"),
    (r"(\\(?:bar|overline)\s*\{\s*\w)\s*\}(_\w|_\{\w+\})", r"\1\2}"),
    (r"([^\W\d])_\{\s*(\w+)\s*\}", r" \1_\2"),
    (r"\^\s*(\{\s*)?(\\prime|')(?(1)\s*\})", "'"),
    (r"\\([a-zA-Z]+|.)", lambda command: _COMMANDS.get(command[1], command[0])),
    (r"[{}$]", lambda mark: {"{": "(", "}": ")", "$": ""}[mark[0]]),
]
_PRINTED: list[_Rewrite] = [
    ("[⊤⊥]", lambda mark: "01"[mark[0] == "⊤"]),
    # A bar that runs over an operator covers all that is under it.
    ("(?:.\u0305){3,}", lambda run: run[0] if run[0][::2].isalnum() else f"¬({run[0][::2]})"),
]


def as_plain(text: str) -> str:
    for pattern, new in _PRINTED + _LATEX * bool(re.search(r"\\[a-zA-Z]|\$|_\{", text)):
        text = re.sub(pattern, partial(_padded, new), text)
    return text


def _padded(new: str | Callable[[re.Match[str]], str], old: re.Match[str]) -> str:
    return (old.expand(new) if isinstance(new, str) else new(old)).ljust(len(old[0]))
