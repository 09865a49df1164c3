"""LaTeX, long overbars and other marks of print as plain text, before the lexer sees them.

Each replacement is padded to the length of what it replaces, so errors still point at the user's
own text.
"""

import re
from collections.abc import Callable
from functools import partial

from nandnet.frontend.language.syntax import Source, Span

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
_REMARK = re.compile(
    r"(?i)(\b(?:x?n?or|n?and|not|iff?|else|implies)|\\\w+)?(?<=[\w)\]'’′\u0304\u0305])[ \t]+"
    r"[\[(]((?:[^\W_]|[ .,:'’]|(?<=\w)[-_](?=\w))+)[\])](?=[ \t.]*(?:$|[;=≡]))",
    re.MULTILINE,
)
"""Only words, in brackets, at the end of a step. After an operator they are an operand."""
_REASON = re.compile(
    r"(?i)\b(?:(?:by|from|using|since|because) +(?:the|\w{4,})\b|(?:laws?|rule|theorem|postulate"
    r"|axiom|property|identity|complements?|inverse|negation|consensus|covering|combining)\b"
    r"|absor[bp]|(?:de ?)?morgan|distribut|commutat|associat|idempot|involution|annul|dominat"
    r"|simplif|factori)"
)
_OPERATOR_WORD = re.compile(r"(?i)\b(x?n?or|n?and|not|iff?|implies)\b")


def as_plain(source: Source) -> str:
    text = _rewritten(source.text, _PRINTED)
    text = _REMARK.sub(partial(_without_remark, source, _REMARK.sub("", text)), text)
    is_latex = re.search(r"\\[a-zA-Z(\[]|\$|[_^]\{", text)
    return _rewritten(text, [*_LATEX, _FULL_STOP] if is_latex else [_FULL_STOP])


def _without_remark(source: Source, rest: str, found: re.Match[str]) -> str:
    """`[by absorption]` is skipped. Other words that the text has nowhere else are in doubt."""
    words = re.findall(r"\w+", found[2])
    new = [x for x in words if len(x) > 3 and not re.search(rf"\b{x}\b", rest)]
    if found[1] or not new:
        return found[0]
    if _REASON.search(found[2]):
        return " " * len(found[0])
    is_prose = any(x[1:].islower() for x in new) and (len(words) > 1 or found[0].endswith("]"))
    if is_prose and not _OPERATOR_WORD.search(found[2]):
        raise Span(source, found.start(2) - 1, found.end()).error(
            "this may be a remark, or a factor",
            "start a remark with `#`, or put `·` before a factor",
        )
    return found[0]


def _rewritten(text: str, rewrites: list[_Rewrite]) -> str:
    for pattern, new in rewrites:
        text = re.sub(pattern, partial(_padded, new), text)
    return text


def _padded(new: str | Callable[[re.Match[str]], str], old: re.Match[str]) -> str:
    return (old.expand(new) if isinstance(new, str) else new(old)).ljust(len(old[0]))
