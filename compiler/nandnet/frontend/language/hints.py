"""What to suggest after a syntax error, for habits from a textbook, Python, C or Verilog.

Each hint has a pattern, and applies when a match on the line covers the place of the error.
"""

import re

from nandnet.frontend.language.syntax import Span

_REACH = 200
_WORD = r"[^\W\d]\w*"
_BUSES = "arithmetic and buses need a module: module name(a[8], b[8]) -> (y[9]) { y = a + b }"

_EQUATION_HINTS = [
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

_NEURON_HINTS = [
    (r"[&|^~!'’¬∧∨⊕]", "gates do not mix with neurons: NOT a is `1 - a`, AND is `step(a + b - 1)`"),
    (r"[<>≤≥]=?", "`step(z)` is 1 where z > 0, so `a + b > 1` is `step(a + b - 1)`"),
    (r"\d,\d", "the decimal point is a dot: `0.5`"),
    (r"\([^()]*,", "an activation takes one sum: `step(a + b - 1)`"),
    (r"\[", "every signal is one number: name the bits `x0`, `x1`, …"),
]

_MODULE_HINTS = [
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


def for_equations(at: Span) -> str | None:
    return _first_match(_EQUATION_HINTS, at)


def for_neurons(at: Span) -> str | None:
    return _first_match(_NEURON_HINTS, at)


def for_modules(at: Span) -> str | None:
    if re.search(r"^\s*endmodule\b|;\s*endmodule\b", at.source.text, re.MULTILINE):
        return "this looks like Verilog, which is read from a file whose name ends in .v"
    return _first_match(_MODULE_HINTS, at)


def _first_match(hints: list[tuple[str, str]], at: Span) -> str | None:
    start = max(at.line.start, at.start - _REACH)
    line = at.source.text[start : min(at.line.end, at.start + _REACH)].partition("#")[0]
    place = min(at.start - start, len(line.rstrip()) - 1)
    for pattern, hint in hints:
        if any(found.start() <= place < found.end() for found in re.finditer(pattern, line)):
            return hint
    return None
