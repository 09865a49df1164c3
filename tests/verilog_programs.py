"""Random Verilog modules of statements, arrays, selects, tasks and nets, to compare with Icarus.

Every variable has a first value and every read inside a process is in range, so that no x reaches a
condition, where a simulator would take the `else`. Writes and outputs may be out of range.
"""

import random
from dataclasses import dataclass

INPUTS = "input clk, input [3:0] mode, a, input signed [3:0] s, input [2:0] i, input signed [2:0] j"
STRENGTHS = ("weak", "pull", "strong")


@dataclass(frozen=True)
class Variable:
    name: str
    left: int = 3
    right: int = 0
    sign: str = ""
    words: tuple = ()
    """An array's left and right index."""

    @property
    def width(self):
        return abs(self.left - self.right) + 1

    @property
    def parts(self):
        indices = range(min(self.words), max(self.words) + 1) if self.words else ()
        return [f"{self.name}[{index}]" for index in indices] or [self.name]

    @property
    def declaration(self):
        words = "[{}:{}]".format(*self.words) if self.words else ""
        return f"reg {self.sign} [{self.left}:{self.right}] {self.name} {words};"


def program(seed):
    return _Writer(random.Random(seed)).module()


class _Writer:
    def __init__(self, rng):
        self.rng, self.pick = rng, rng.choice
        self.lines, self.outputs, self.names = [], [], iter(range(1000))
        self.readable = [Variable("a"), Variable("s"), Variable("i", 2), Variable("j", 2)]
        self.functions, self.tasks = [], []

    def module(self):
        self.function()
        for _ in range(3):
            self.pick([self.combinational, self.clocked, self.clocked, self.net, self.net])()
        self.clocked()
        ports = "".join(f", output [7:0] y{at}" for at in range(len(self.outputs)))
        shown = [f"assign y{at} = {value};" for at, value in enumerate(self.outputs)]
        pad = "module pad(input on, d, output y); wire n = ~d; assign y = on ? d : 1'bz; endmodule"
        held = "module held(output y); assign (weak0, weak1) y = 1'b0; endmodule"
        top = [f"module top({INPUTS}{ports});", *self.lines, *shown, "endmodule"]
        used = {line.split()[0] for line in self.lines}
        return "\n".join([*top, *(each for each in (pad, held) if each[7:].split("(")[0] in used)])

    def name(self, stem):
        return f"{stem}{next(self.names)}"

    def chance(self, odds):
        return self.rng.random() < odds

    def bounds(self, most):
        low = self.pick([0, 0, 0, 1, 2, -2])
        return self.pick([1, -1]), low, low + self.rng.randint(1, most)

    def variable(self, is_array=False):
        order, *bits = self.bounds(5)
        word_order, *words = self.bounds(3)
        sign, words = self.pick(["", "", "signed"]), tuple(words[::word_order])
        variable = Variable(self.name("v"), *bits[::order], sign, words if is_array else ())
        self.lines.append(variable.declaration)
        return variable

    def show(self, variables):
        for variable in variables:
            self.outputs += variable.parts
            if variable.words:
                self.outputs.append(f"{variable.name}[{self.index(variable)}]")
            else:
                self.outputs.append(f"{variable.name}[{self.index(variable)} {self.pick('+-')}: 2]")

    # Expressions

    def index(self, variable):
        """Icarus 11 wraps a narrow index into a range that starts below 0."""
        if min(variable.words or (variable.left, variable.right)) < 0:
            return self.pick(["j + 0", "s - 1"])
        return self.pick(["i", "j", "a[1:0]", "j ^ 3'sd1", "s", "j - 1", "i[0]"])

    def index_within(self, low, high):
        return f"$signed({{1'b0, {self.pick(['a[2:0]', 'i'])} % 3'd{high - low + 1}}}) + {low}"

    def read(self):
        variable = self.pick(self.readable)
        name, (low, high) = variable.name, sorted((variable.left, variable.right))
        if variable.words:
            return f"{name}[{self.index_within(*sorted(variable.words))}]"
        return self.pick(
            [
                *[name] * 3,
                f"{name}[{self.index_within(low, high)}]",
                f"{name}[{self.index_within(low, high - 1)} +: 2]",
            ]
        )

    def expression(self, depth=2):
        if not depth or self.chance(0.25):
            number = f"4'{self.pick(['', 's'])}d{self.rng.randrange(16)}"
            return number if self.chance(0.2) else self.read()
        x, y, z = (self.expression(depth - 1) for _ in range(3))
        operator = self.pick("+ - * & | ^ ^~ < >= == != === && ||".split())  # noqa: SIM905
        return self.pick(
            [
                *[f"({x} {operator} {y})"] * 4,
                f"({x} {self.pick(['<<', '>>', '>>>'])} i)",
                f"({self.pick('~-!&|^')}{x})",
                f"({x} ? {y} : {z})",
                f"{{{x}, {y}}}",
                f"$signed({x})",
                *(f"{function}({x}, {y})" for function in self.functions),
            ]
        )

    # Statements

    def target(self, variable):
        if variable.words:  # Icarus 11 crashes on a select that is outside an array's word.
            word = self.pick(
                [f"{variable.name}[{self.index(variable)}]", self.pick(variable.parts)]
            )
            bit = self.index_within(*sorted((variable.left, variable.right)))
            return word + f"[{bit}]" * self.chance(0.3)
        part = f"[{self.index(variable)} {self.pick('+-')}: {self.rng.randint(1, 3)}]"
        return variable.name + self.pick(["", "", f"[{self.index(variable)}]", part])

    def statement(self, targets, depth=3, blocks=()):
        """`targets` holds variables, each with its assignment operator."""

        def inner(blocks=blocks):
            return self.statement(targets, depth - 1, blocks)

        variable, operator = self.pick(targets)
        kinds = ["if", "case", "for", "repeat", "block", "block", "block"] if depth else []
        kinds += ["assign"] * 2 + ["disable"] * 2 * bool(blocks)
        kinds += ["task"] * bool(self.tasks and operator == "=" and not variable.words)
        match self.pick(kinds):
            case "if":
                otherwise = f" else {inner()}" * self.chance(0.5)
                return f"if ({self.expression(1)}) {inner()}{otherwise}"
            case "case":
                keyword, digits = self.pick([("case", "01"), ("casez", "01z?"), ("casex", "01xz")])
                labels = ["3'b" + "".join(self.rng.choices(digits, k=3)) for _ in range(3)]
                items = [f"{label}: {inner()}" for label in labels + ["default"] * self.chance(0.5)]
                return f"{keyword} ({self.pick(['i', 'j', 'a[2:0]'])}) {' '.join(items)} endcase"
            case "for":
                self.lines.append(f"integer {(k := self.name('k'))};")
                use = f"{variable.parts[0]} {operator} {self.expression(0)} + {k};"
                return (
                    f"for ({k} = 0; {k} < 3; {k} = {k} + 1) begin {inner()} if (a[{k}]) {use} end"
                )
            case "repeat":
                # Icarus 11 repeats for ever if the count is x, as the inputs are at first.
                count = self.pick(["2", "{a[1] === 1'b1, a[0] === 1'b1}"])
                return f"repeat ({count}) {inner()}"
            case "block":
                label = self.name("b")
                body = "\n".join(inner((*blocks, label)) for _ in range(self.rng.randint(2, 3)))
                return f"begin : {label}\n{body}\nend"
            case "disable":
                return f"if ({self.expression(0)} == 1) disable {self.pick(blocks)};"
            case "task":
                return f"{self.pick(self.tasks)}({self.expression(1)}, {variable.name});"
        return f"{self.target(variable)} {operator} {self.expression()};"

    def function(self):
        name, outer = self.name("f"), self.readable
        self.readable = [Variable("a"), Variable("i", 2)]
        first, second = self.expression(), self.expression()
        self.readable = outer
        self.lines.append(
            f"function {self.pick(['', 'signed'])} [3:0] {name}(input [3:0] a, input [2:0] i);"
            f" begin {name} = {first}; if (i[1]) {name} = {name} ^ {second}; end endfunction"
        )
        self.functions.append(name)

    def task(self):
        """Its variable is static, and so remembers the call before."""
        name = self.name("t")
        self.lines.append(
            f"task {name}(input [3:0] x, output [3:0] y); reg [3:0] kept; begin"
            " if (x[0] || kept === 4'bx) kept = x & {4{x[0]}}; y = kept; end endtask"
        )
        return name

    # Processes and nets

    def combinational(self):
        variables = [self.variable(), self.variable(self.chance(0.5))]
        first = [f"{part} = a ^ {self.read()};" for each in variables for part in each.parts]
        self.readable = self.readable + variables
        body = self.statement([(each, "=") for each in variables])
        self.lines.append(f"always @* begin {' '.join(first)}\n{body}\nend")
        self.show(variables)

    def clocked(self):
        stored, temporary = [self.variable(), self.variable(is_array=True)], self.variable()
        parts = [part for each in stored for part in each.parts]
        first = (f"{part} {self.pick(['=', '<='])} {self.rng.randrange(9)};" for part in parts)
        self.lines.append(f"initial begin {' '.join(first)} end")
        self.readable, self.tasks = self.readable + stored, [self.task()]
        body = f"begin {self.tasks[0]}({self.read()}, {temporary.name});\n"
        self.readable.append(temporary)
        targets = [(stored[0], "<="), (stored[1], "<="), (stored[1], "<="), (temporary, "=")]
        body += self.statement(targets) + "\n" + self.statement(targets, depth=1) + " end"
        self.readable, self.tasks, events = self.readable[:-1], [], ["posedge clk"]
        for code in range(1, self.pick([1, 1, 2, 3])):
            control, (edge, sign) = self.name("r"), self.pick([("posedge", ""), ("negedge", "!")])
            self.lines.append(f"wire {control} = {sign}(mode == {code});")
            loads = [f"{part} <= {self.rng.randrange(9)};" for part in parts if self.chance(0.7)]
            body = f"if ({sign}{control}) begin {' '.join(loads)} end else {body}"
            events.append(f"{edge} {control}")
        self.rng.shuffle(events)
        self.lines.append(f"always @({' or '.join(events)}) {body}")
        self.show(stored)

    def net(self):
        name = self.name("n")
        kind = self.pick(["wire", "wire", "wire", "tri0", "tri1", "wand", "wor"])
        self.lines.append(f"{kind} {name};")
        for code in range(self.rng.randint(0, 3)):
            on, data = f"(i[1:0] == {code})", f"a[{code}]"
            strengths = f"({self.pick(STRENGTHS)}0, {self.pick([*STRENGTHS, 'highz'])}1)"
            other, instance = self.name("v"), self.name("u")
            drivers = [
                f"assign {name} = {on} ? {data} : 1'bz;",
                f"assign {name} = {on} ? {data} : s == {code} ? 1'b0 : 'bz;",
                f"bufif1 ({name}, {data}, {on});",
                f"reg {other}; always @* if ({on}) {other} = {data}; else {other} = 1'bz;"
                f" assign {name} = {other};",
                f"pad {instance}({on}, {data}, {name});",
            ]
            if kind not in ("wand", "wor"):
                drivers += [
                    f"assign {strengths} {name} = {self.pick([data, '1'])};",
                    f"assign {strengths} {name} = {on} ? {data} : 1'bz;",
                    f"{self.pick(['nand', 'xor', 'notif0'])} {strengths} ({name}, {data}, {on});",
                    f"{self.pick(['pullup', 'pulldown'])} ({name});",
                    f"held {instance}({name});",
                ]
            self.lines.append(driver := self.pick(drivers))
            self.outputs += [f"{instance}.n"] * driver.startswith("pad")
        self.outputs.append(f"{{{name} === 1'bz, {name} !== 1'bz, {name} ^ i[2]}}")
