"""What nandnet reads and edits in Verilog text itself. No edit moves a line.

Yosys is a synthesiser, and takes `full_case`, `unique` and the like as promises that let it change
what a design does. Without them, it builds what a simulator shows. The differences that remain
are found here too, for the report.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from nandnet.support.errors import NandnetError

CHECKING = "NANDNET_CHECKING"
"""The macro under which slang sees `$error` and its kin."""

STRING = r'"(?:\\.|[^"\\\n])*"'
_COMMENT = r"//[^\n]*|/\*[\s\S]*?\*/"
_ESCAPED_NAME = r"\\\S+"
_NAME = rf"{_ESCAPED_NAME}|[A-Za-z_][\w$]*"
_ARGUMENTS = rf'\s*(?:\((?:{STRING}|[^;"])*\))?\s*(?=;)'
_PRAGMA = r"(?://|/\*)\s*(?:synopsys|synthesis)\s+"

_SKIPPED = re.compile(rf"{_PRAGMA}translate_off[\s\S]*?(?={_PRAGMA}translate_on)")
_CASE_DIRECTIVE = re.compile(r"\b(full|parallel)_case\b")
_CASE_KEYWORD = r"\b(?:unique0?|priority)(?=\s+(?:case[xz]?|if)\b)"
_SIMULATION_TASK = rf"\$(?:finish|stop|dump\w+|f?(?:display|write|strobe|monitor)\w*)\b{_ARGUMENTS}"
_SEVERITY_TASK = rf"\$(?:info|warning|error|fatal)\b{_ARGUMENTS}"
_MODULE = re.compile(
    rf"\b(?:macro)?module\s+(?:automatic\s+)?({_NAME})(.*?)\bendmodule\b", re.DOTALL
)
_INSTANCE = re.compile(rf"(?<![\w$])({_NAME})(?=\s*#|\s+(?:{_NAME})\s*[\[(])")
_SIZED = re.compile(r"([1-9]\d{0,5})?'(s?)([bodh])(\w+)")
_BASES = {"b": 2, "o": 8, "d": 10, "h": 16}
_SIGNED_TYPES = {"signed", "byte", "shortint", "int", "longint", "integer"}

DIFFERENCES = {
    "`SYNTHESIS` is defined, as it is not in a simulator": r"`(?:ifn?def|elsif)\s+SYNTHESIS\b",
    "text after `translate_off` is skipped, though a simulator reads it": r"\btranslate_off\b",
    "delays are ignored, so an `initial` block only leaves its last values": (
        r"(?:[=;)]|\b(?:begin|end|else|initial|always|forever|assign|wire))\s*#(?!\s*\([^)]*=)"
    ),
    "sensitivity lists are read as `@*`, even if they leave out a signal": (
        r"\balways\s*@(?!\s*\(?\s*(?:\*|(?:pos|neg)edge\b))"
    ),
}
"""Where synthesis cannot do as a simulator does: a note, and the `code` that calls for it."""


def edit(text: str, pattern: str, change: Callable[[str], str]) -> str:
    """Change each match of `pattern` that does not start inside a comment, string or name."""
    if not re.search(pattern, text):
        return text
    tokens = re.compile(f"({pattern})|{STRING}|{_COMMENT}|{_ESCAPED_NAME}")
    return tokens.sub(lambda token: change(token[1]) if token[1] else token[0], text)


def code(text: str) -> str:
    """The text that synthesis reads: no comments, and one word for each skipped stretch."""
    text = _SKIPPED.sub(lambda skipped: f" translate_off{_blank(skipped[0])}", text)
    return edit(text, _COMMENT, _blank)


def without_case_directives(text: str) -> str:
    text = edit(text, rf"{_COMMENT}|\(\*(?!\))[^;]*?\*\)", _renamed_directives)
    return edit(text, _CASE_KEYWORD, _blank)


def without_always_comb(text: str) -> str:
    """It too is a promise, that no variable keeps its value."""
    return edit(text, r"\balways_comb\b", lambda _: "always @*")


def promises_full_cases(texts: Iterable[str]) -> bool:
    return any(re.search(rf"\bfull_case\b|{_CASE_KEYWORD}", text) for text in texts)


def without_simulation_tasks(text: str) -> str:
    return edit(text, _SIMULATION_TASK, _blank)


def with_guarded_severity_tasks(text: str) -> str:
    """slang refuses an `$error` in a procedure, and obeys one that checks a parameter."""
    return edit(text, _SEVERITY_TASK, lambda call: f"`ifdef {CHECKING} {call} `endif ")


def literal(value: int | str) -> str:
    """A parameter's value, as a string or a sized binary number. A plain number is signed."""
    if not isinstance(value, str):
        width = max(32, int(value).bit_length() + 1)
        return f"{width}'sb{int(value) % (1 << width):0{width}b}"
    if not re.fullmatch(r"[-+.\d]+|-?\d*'.*", value):
        return json.dumps(value.removeprefix('"').removesuffix('"'), ensure_ascii=False)
    if sized := _SIZED.fullmatch(value.lower().replace("_", "")):
        size, signed, base, digits = sized.groups()
        with suppress(ValueError):
            if not (number := int(digits, _BASES[base])) >> (width := int(size or 32)):
                return f"{width}'{signed}b{number:0{width}b}"
    hint = "a parameter is a whole number, a number that fits its size, as in 8'hff, or a string"
    raise NandnetError(f"cannot give a parameter the value `{value}`", hint=hint)


def modules(code: str) -> dict[str, str]:
    """The text of each module, from after its name."""
    return {name.removeprefix("\\"): body for name, body in _MODULE.findall(code)}


def hierarchy(code: str) -> dict[str, list[str]]:
    """For each module that has ports, the other modules that it uses.

    Yosys could only tell by elaborating each module, with default parameters that may be invalid.
    """
    bodies = modules(code)
    return {
        name: sorted((_instantiated(body) - {name}) & bodies.keys() if len(bodies) > 1 else ())
        for name, body in bodies.items()
        if not re.match(r"\s*(\(\s*\))?\s*;", body)
    }


def signed_ports(code: str, module: str) -> Iterator[str]:
    """The names in the module's signed port declarations."""
    signed = set(_SIGNED_TYPES)

    def is_signed(words: list[str]) -> bool:
        return "unsigned" not in words and not signed.isdisjoint(words)

    for words in map(names, re.findall(r"\btypedef\b[^;]*", re.sub(r"\{[^{}]*\}", "", code))):
        if is_signed(words):
            signed.add(words[-1])
    ports = re.sub(r"(?s)\b(function|task)\b.*?\bend\1\b|\[[^\]]*\]", " ", module)
    for declaration in re.split(r"\b(?:input|output|inout)\b", ports)[1:]:
        if is_signed(words := names(declaration.partition(";")[0])):
            yield from words


def names(code: str) -> list[str]:
    return [name.removeprefix("\\") for name in re.findall(_NAME, code)]


def _instantiated(body: str) -> set[str]:
    return {name.removeprefix("\\") for name in _INSTANCE.findall(body)}


def _renamed_directives(comment_or_attribute: str) -> str:
    return _CASE_DIRECTIVE.sub(r"was_\1", comment_or_attribute)


def _blank(text: str) -> str:
    return " " + "\n" * text.count("\n")
