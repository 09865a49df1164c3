"""Text to syntax, by Lark and grammar.lark, and what to say when the text does not parse."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import resources
from typing import Any

import lark

from nandnet.frontend.language import syntax, textbook, tokens
from nandnet.frontend.language.nodes import Nodes
from nandnet.frontend.language.products import Products
from nandnet.frontend.language.syntax import Source, Span
from nandnet.frontend.language.tokens import END, Token
from nandnet.frontend.language.typography import as_plain
from nandnet.support.errors import NandnetError

_SECTION = re.compile(r"^// == (\w+) ==$", re.MULTILINE)
_COMMENT = re.compile(r"(?:#|//)[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_MODULE_ITEM = re.compile(
    r"""(?:^|;)[^\S\n]*(?:(?i:module)\s+\w|import\s*["']|import\s+\w|const\s+\w+\s*=)""",
    re.MULTILINE,
)
_ACTIVATION = re.compile(r"(?<![^\W\d])(step|relu|sigmoid)\b[ \t]*(\((?![\w ,]*\) *=))?", re.I)
_CHECK = re.compile(r"(?:^|;)[ \t]*(assert|assume)(?: *\((?![\w ,]*\) *=)| +[\w!~])", re.M)
_EXPECTATIONS = {
    "LBRACE": "`{`",
    "_ARROW": "`->`",
    "EQUAL": "`=`",
    "COLON": "`:`",
    "_ELSE": "`else`",
    "IN": "`in`",
    "RPAR": "`)`",
    "RSQB": "`]`",
    END: "the end of the statement",
    "NAME": "a name",
    "CALLEE": "a name and its ports",
    "LPAR": "`(`",
    "NUMBER": "a number",
    "STRING": "a path in double quotes",
}


def has_modules(source: Source) -> bool:
    return bool(_MODULE_ITEM.search(_COMMENT.sub("", source.text)))


def has_neurons(source: Source) -> bool:
    """Whether `step`, `relu` or `sigmoid` is called, and is nowhere the name of a signal."""
    found = _ACTIVATION.findall(_COMMENT.sub("", source.text))
    return bool({word for word, call in found if call} - {word for word, call in found if not call})


def parse_neurons(source: Source) -> list[syntax.Ports | syntax.Equation]:
    return _parse(source, "neurons", source.text, tokens.for_neurons)


def parse_equations(
    source: Source, products: Products
) -> list[syntax.Ports | syntax.Equation | syntax.Claim]:
    """The names that are split are added to `products`."""
    if found := _CHECK.search(_COMMENT.sub(lambda each: " " * len(each[0]), source.text)):
        raise Span(source, *found.span(1)).error(
            f"`{found[1]}` belongs in a module", "among equations, write a claim: `x + xy = x`"
        )
    prepare = partial(textbook.for_equations, products=products)
    return _parse(source, "equations", as_plain(source), prepare)


def parse_modules(source: Source) -> list[syntax.Import | syntax.Constant | syntax.Module]:
    return _parse(source, "modules", source.text, tokens.for_modules)


@cache
def _parser(section: str) -> lark.Lark:
    text = resources.files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8")
    _, *parts = _SECTION.split(text)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    grammar = sections[section] + sections["shared"]
    return lark.Lark(grammar, start=section, parser="lalr", lexer="basic", transformer=Nodes())


def _parse(
    source: Source, section: str, text: str, prepare: Callable[[list[Token]], list[Token]]
) -> list[Any]:
    """By a section of the grammar. Each character of `text` is in its place in the source."""
    parser: Any = _parser(section).parse_interactive(text)
    stream = prepare(tokens.tidy(list(_lex(source, parser.lexer_thread, section))))
    for position, token in enumerate(stream):
        try:
            parser.feed_token(token)
        except lark.UnexpectedToken:
            previous = stream[position - 1]
            raise _unexpected(token, previous, parser.accepts(), section) from None
    return list(parser.feed_eof())


def _lex(source: Source, lexer: Any, section: str) -> Iterator[Token]:
    try:
        for word in lexer.lex(None):
            text = unicodedata.normalize("NFC", word.value)
            yield Token(word.type, text, Span(source, word.start_pos, word.end_pos))
    except lark.UnexpectedCharacters:
        at = Span(source, lexer.state.line_ctr.char_pos, lexer.state.line_ctr.char_pos + 1)
        raise at.error(f"`{at.text}` has no meaning here", _hint(section, at)) from None


def _unexpected(token: Token, previous: Token, legal: set[str], section: str) -> NandnetError:
    if "MODULE" in legal:
        return token.at.error(
            f"expected `module`, `const` or `import`, but found `{token.at.quote}`",
            _hint(section, token.at)
            or "a file is plain equations or modules, not both: move this into a module",
        )
    if "NAME" in legal and legal & {"NUMBER", "REAL"}:
        expected = "a value" if previous.type == END else f"a value after `{previous.at.quote}`"
    elif "WIRE" in legal:
        expected = "a statement"
    elif END in legal:
        expected = "an operator or the end of the statement"
    else:
        options = [text for kind, text in _EXPECTATIONS.items() if kind in legal]
        expected = " or ".join(options[:2])
    found = "the statement ends" if token.type == END else f"found `{token.at.quote}`"
    return token.at.error(f"expected {expected}, but {found}", _hint(section, token.at))


# What to suggest for habits from a textbook, Python, C or Verilog. The first pattern that covers
# the place of the error gives the hint.

_REACH = 200
"""How far from an error a pattern looks, which keeps a very long line quick."""
_WORD = r"[^\W\d]\w*"
_BUSES = "arithmetic and buses need a module: module name(a[8], b[8]) -> (y[9]) { y = a + b }"

_EQUATION_HABITS = [
    (r"<>", "write `a != b` for “differs from”"),
    (r">>", "write `a -> b` for “implies”; shifts need a module"),
    (r"<=|:=|<-|←", "name a result with `=`"),
    (r"~[&|]", "write `a nand b` or `a nor b`"),
    (r"~", "in LaTeX a `~` is a space: write NOT as `\\lnot A`, or leave the space out"),
    (r"\$", "write XOR as `^`; LaTeX's `$` goes around a whole formula"),
    (r"\\[a-zA-Z]+", "of LaTeX, only the operators are read, such as `\\overline` and `\\cdot`"),
    (r"[`″\"¯‾\u0304\u0305]", "write NOT as `A'` or `~A`"),
    (r"[<>%]", _BUSES),
    (r"[{}]", "group with `( )` or `[ ]`"),
    (r"\bif\b.*", "write `a -> b` for “if a then b”, and `c ? a : b` to choose"),
    (r"^\s*(?i:output)\s+\w+\s*=", "put `output y` on a line of its own"),
    (r"(^|;)\s*(?i:input|output)\b[^;]*", "list the names with commas: `input a, b`"),
    (r"=.*,[^=]*=|^[\w ]+,[\w, ]+=", "put each equation on its own line, or `;` between them"),
    (r"(^|;)[^=;]*=(?=.*\S)", "the left side of `=` is one name, such as `F` or `F(A, B)`"),
]

_NEURON_HABITS = [
    (r"[&|^~!'’¬∧∨⊕]", "gates do not mix with neurons: NOT a is `1 - a`, AND is `step(a + b - 1)`"),
    (r"[<>≤≥]=?", "`step(z)` is 1 where z > 0, so `a + b > 1` is `step(a + b - 1)`"),
    (r"\d,\d", "the decimal point is a dot: `0.5`"),
    (r"\([^()]*,", "an activation takes one sum: `step(a + b - 1)`"),
    (r"\[", "every signal is one number: name the bits `x0`, `x1`, …"),
]

_MODULE_HABITS = [
    (r"\d*'[sS]?[bBhHdDoO]\w+", "write a number as `12`, `0xff` or `0b1010`"),
    (r"['’′¬]", "in a module, NOT is `~a`"),
    (r"[·⋅∧∨⊕⊻]", "in a module, AND is `&`, OR is `|` and XOR is `^`"),
    (r"\bunsigned\s+\w+", "leave out `unsigned`, which is the default"),
    (r"(^|[;{])\s*signed\s+\w", "write `wire signed t[8]` or `reg signed r[8]`"),
    (r"\bassign\b\s*\S+", "leave out `assign`"),
    (r"\b(input|output)\b\s*\S+", "list the ports in the heading: module m(a[8], b) -> (y[8])"),
    (r"\b(always|initial|posedge)\b.*", "the clock is implicit: `reg q = 0`, then `next q = …`"),
    (r"\b(wire|reg)\s*\[.*", "the width follows the name: `wire x[8]`"),
    (r"(\b(wire|reg|module)\b.*|^\s*\w+)\[[^]:]*:\s*0\s*\]", "declare a width: `a[8]`"),
    (r"\[\s*:|:\s*\]|\[[^]]*:[^]]*:", "a slice names both ends, high then low: `a[7:4]`"),
    (r"(^|[;{])\s*[\w\[\]]+\s*<=", "write `next q = …` for a register, and `=` for a wire"),
    (r"[-+*|&^]=|\+\+", "a wire has one value: give each step a name, or use `reg` and `next`"),
    (r"\b(?i:xor|xnor|nand|nor)\b", "in a module, write `a ^ b`, or call the gate: `nand(a, b)`"),
    (r"~[&|^]", "call the gate: `nand(a, b)`, `nor(a, b)` or `xnor(a, b)`"),
    (r"[=(,]\s*[&|^]", "to reduce a bus to a bit, write `all(a)`, `any(a)` or `parity(a)`"),
    (r"(^|[=,(?:])\s*\{|concat\(.*\)\s*=", "join buses with `concat(high, low)`, right of the `=`"),
    (r"\bfor\s*\(.*|\bwhile\b.*", "write a loop as `for i in range(8) { … }`"),
    (r"\[.*\bfor\b", "fill a bus in a loop: `for i in range(8) { y[i] = … }`"),
    (r":\s*$|\b(for|if|else)\b[^?\[]*:|\b(begin|end|then)\b", "a block goes in braces: `{ … }`"),
    (r"\b(case|switch|match)\b.*", "choose with `op == 0 ? a : b`, or with `[a, b, c, d][op]`"),
    (r"\breturn\b.*", "assign to the module's outputs by name"),
    (r"^\s*(from|import)\b.*", 'write `import "other.bool"`, outside any module'),
    (r"\d\.\d", "numbers are whole"),
    (r"\.", "unpack a module's outputs in order: `sum, carry = adder(a, b)`"),
    (r"^\s*(?i:module|def)\b.*", "a module starts like this: module m[N = 8](a[N], b) -> (y) {"),
    (rf"^\s*{_WORD}(\[.*\])?\(.*\)\s*;?$", "name the call's outputs: `sum, carry = adder(a, b)`"),
    (rf"=.*[\w)\]]\s*(\(|\b{_WORD})", "an operator is missing: in a module, AND is `&`"),
]
_HABITS = {"equations": _EQUATION_HABITS, "neurons": _NEURON_HABITS, "modules": _MODULE_HABITS}


def _hint(section: str, at: Span) -> str | None:
    if section == "modules" and re.search(r"(?m)(^|;)\s*endmodule\b", at.source.text):
        return "this looks like Verilog, which is read from a file whose name ends in .v"
    start = max(at.line.start, at.start - _REACH)
    line = at.source.text[start : min(at.line.end, at.start + _REACH)].partition("#")[0]
    place = min(at.start - start, len(line.rstrip()) - 1)
    for pattern, hint in _HABITS[section]:
        if any(found.start() <= place < found.end() for found in re.finditer(pattern, line)):
            return hint
    return None
