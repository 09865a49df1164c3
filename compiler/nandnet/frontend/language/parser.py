"""Text to syntax, by Lark and grammar.lark, and what to say when the text does not parse."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from importlib import resources
from typing import Any

import lark

from nandnet.frontend.language import hints, syntax, textbook, tokens
from nandnet.frontend.language.nodes import Nodes
from nandnet.frontend.language.products import Products
from nandnet.frontend.language.syntax import Source, Span
from nandnet.frontend.language.tokens import END, Token
from nandnet.frontend.language.typeset import as_plain
from nandnet.support.errors import NandnetError

_SECTION = re.compile(r"^// == (\w+) ==$", re.MULTILINE)
_COMMENT = re.compile(r"(?:#|//)[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_MODULE_ITEM = re.compile(
    r"""(?:^|;)[^\S\n]*(?:(?i:module)\s+\w|import\s*["']|import\s+\w|const\s+\w+\s*=)""",
    re.MULTILINE,
)
_ACTIVATION = re.compile(r"(?<![^\W\d])(step|relu|sigmoid)\b[ \t]*(\((?![\w ,]*\) *=))?", re.I)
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


@dataclass(frozen=True)
class _Dialect:
    start: str
    prepare: Callable[[list[Token]], list[Token]]
    hint: Callable[[Span], str | None]
    rewrite: Callable[[str], str] = str


def has_modules(source: Source) -> bool:
    return bool(_MODULE_ITEM.search(_COMMENT.sub("", source.text)))


def has_neurons(source: Source) -> bool:
    """Whether `step`, `relu` or `sigmoid` is called, and is nowhere the name of a signal."""
    found = _ACTIVATION.findall(_COMMENT.sub("", source.text))
    return bool({word for word, call in found if call} - {word for word, call in found if not call})


def parse_neurons(source: Source) -> list[syntax.Ports | syntax.Equation]:
    return _parse(source, _Dialect("neurons", tokens.for_neurons, hints.for_neurons))


def parse_equations(
    source: Source, products: Products
) -> list[syntax.Ports | syntax.Equation | syntax.Claim]:
    """The names that are split are added to `products`."""
    prepare = partial(textbook.for_equations, products=products)
    return _parse(source, _Dialect("equations", prepare, hints.for_equations, as_plain))


def parse_modules(source: Source) -> list[syntax.Import | syntax.Constant | syntax.Module]:
    return _parse(source, _Dialect("modules", tokens.for_modules, hints.for_modules))


@cache
def _parser(start: str) -> lark.Lark:
    text = (
        resources.files("nandnet.frontend.language")
        .joinpath("grammar.lark")
        .read_text(encoding="utf-8")
    )
    _, *parts = _SECTION.split(text)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    grammar = sections[start] + sections["shared"]
    return lark.Lark(grammar, start=start, parser="lalr", lexer="basic", transformer=Nodes())


def _parse(source: Source, dialect: _Dialect) -> list[Any]:
    parser: Any = _parser(dialect.start).parse_interactive(dialect.rewrite(source.text))
    stream = dialect.prepare(tokens.tidy(list(_lex(source, parser.lexer_thread, dialect))))
    for position, token in enumerate(stream):
        try:
            parser.feed_token(token)
        except lark.UnexpectedToken:
            previous = stream[position - 1]
            raise _unexpected(token, previous, parser.accepts(), dialect) from None
    return list(parser.feed_eof())


def _lex(source: Source, lexer: Any, dialect: _Dialect) -> Iterator[Token]:
    try:
        for word in lexer.lex(None):
            text = unicodedata.normalize("NFC", word.value)
            yield Token(word.type, text, Span(source, word.start_pos, word.end_pos))
    except lark.UnexpectedCharacters:
        at = Span(source, lexer.state.line_ctr.char_pos, lexer.state.line_ctr.char_pos + 1)
        raise at.error(f"`{at.text}` has no meaning here", dialect.hint(at)) from None


def _unexpected(token: Token, previous: Token, legal: set[str], dialect: _Dialect) -> NandnetError:
    if "MODULE" in legal:
        return token.at.error(
            f"expected `module`, `const` or `import`, but found `{token.at.quote}`",
            dialect.hint(token.at)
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
    return token.at.error(f"expected {expected}, but {found}", dialect.hint(token.at))
