"""LaTeX, long overbars and other marks of print as plain text, before the lexer sees them.

Each replacement is padded to the length of what it replaces, so errors still point at the user's
own text.
"""

import re
from collections.abc import Callable
from functools import partial

_MEANINGS = {
    "¬": "overline bar widebar lnot neg sim",
    "·": "cdot times bullet",
    "&": "&",
    "∧": "land wedge",
    "∨": "lor vee",
    "⊕": "oplus veebar",
    "⊙": "odot",
    "↑": "uparrow barwedge",
    "↓": "downarrow",
    "→": "to implies rightarrow Rightarrow longrightarrow Longrightarrow supset",
    "↔": "leftrightarrow longleftrightarrow",
    "⇔": "iff Leftrightarrow Longleftrightarrow",
    "≡": "equiv",
    "!=": "ne neq",
    "\n": "\\",
    "'": "prime",
    "Σ": "sum Sigma",
    "Π": "prod Pi",
    "1": "top",
    "0": "bot",
    "[": "{",
    "]": "}",
    "": "left right big Big bigl bigr quad qquad displaystyle nonumber notag , ; : ! ( ) [ ]",
}
_COMMANDS = {name: mark for mark, names in _MEANINGS.items() for name in names.split()} | {" ": ""}

_Rewrite = tuple[str, str | Callable[[re.Match[str]], str]]
_LATEX: list[_Rewrite] = [
    # In `align`, an `&` only lines things up, and words after one give a step's reason.
    (r"(&+|\\q?quad)\s*\\text\s*\{[^{}]*\}(?=\s*(\\\\|\\end))|\\(label|tag)\s*\{[^{}]*\}", ""),
    (r"(?s)\\begin\{.*?\\end\{", lambda block: re.sub(r"(?<!\\)&|,(?= *\\\\)", " ", block[0])),
    (r"\\(begin|end)\{(align|aligned|equation|eqnarray|gather|split)\*?\}", ""),
    (r"(\\(?:sum|Sigma|prod|Pi))_\{?([mMd])\}?", r"\1 \2"),
    (r"\\(?:text|mathrm|mathit|operatorname)\s*\{([\w ]+)\}", r" \1"),
    (r"(\\(?:bar|overline)\s*\{\s*\w)\s*\}(_\w|_\{\w+\})", r"\1\2}"),
    (r"([^\W\d])_\{\s*(\w+)\s*\}", r"\1_\2"),
    (r"\^\s*(\{\s*)?(\\prime|')(?(1)\s*\})", "'"),
    (r"\\([a-zA-Z]+|.)", lambda command: _COMMANDS.get(command[1], command[0])),
    ("[{}]", lambda mark: "()"[mark[0] == "}"]),
    # A `$` between two operands closes no formula, so it is left for the lexer to refuse.
    (r"([\w)'] *\$+ *(?=[\w(¬!~]))|\$", lambda mark: mark[1] or ""),
    # A `~` is a space. Where it may be meant as NOT, it too is left as something to refuse.
    (r"~+( *[-+·⊕⊙=≡∧∨→↔⇔] *)~+", r" \1"),
    (r"([\w)'\]] *)~+(?!\^)", r"\1"),
    (r"~(?!\^)", "`"),
]
_PRINTED: list[_Rewrite] = [
    (r"(?:#|//)[^\n]*|/\*(?s:.*?)\*/", ""),  # What a comment holds says nothing of the notation.
    (r"/\\|(?<!\\)\\/", lambda mark: "∧∨"[mark[0] == "\\/"]),
    (r"(?<=\d)\.\.+(?=\d)", "-"),  # a range of rows
    ("[⊤⊥⁺]", lambda mark: {"⊤": "1", "⊥": "0", "⁺": "+"}[mark[0]]),
    # A bar that runs over an operator covers all that is under it.
    ("(?:.\u0305){3,}", lambda run: run[0] if run[0][::2].isalnum() else f"¬({run[0][::2]})"),
]
_FULL_STOP: _Rewrite = (r"(?<!\.)\.(?=\s*(\Z|;)| *\n[^\n=]*=)", "")


def as_plain(text: str) -> str:
    text = _rewritten(text, _PRINTED)
    is_latex = re.search(r"\\[a-zA-Z(\[]|\$|[_^]\{", text)
    return _rewritten(text, [*_LATEX, _FULL_STOP] if is_latex else [_FULL_STOP])


def _rewritten(text: str, rewrites: list[_Rewrite]) -> str:
    for pattern, new in rewrites:
        text = re.sub(pattern, partial(_padded, new), text)
    return text


def _padded(new: str | Callable[[re.Match[str]], str], old: re.Match[str]) -> str:
    return (old.expand(new) if isinstance(new, str) else new(old)).ljust(len(old[0]))
