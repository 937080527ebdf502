"""Parse the part of R's syntax that model formulas use. Nothing here, or later, executes it."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NoReturn

from whichside.errors import InputError

MAX_CHARACTERS = 2000
MAX_TOKENS = 400  # also bounds the depth of a chain such as a + b + c, which is walked recursively
MAX_NESTING = 20

_BINDING = {
    **{"~": 1, "|": 2, "||": 2, "&": 3},
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), 5),
    **{"+": 6, "-": 6, "*": 7, "/": 7, "%in%": 8, ":": 9, "^": 11},
}
_PREFIX_BINDING = {"!": 4, "+": 10, "-": 10}
_UNSPACED = ("^", ":", "/")
_FLAGS = {"TRUE": True, "FALSE": False}
_RESERVED = frozenset(
    {"if", "else", "repeat", "while", "function", "for", "in", "next", "break"}
    | {"TRUE", "FALSE", "NULL", "Inf", "NaN", "NA"}
)
_NAME = r"(?:[^\W\d_]|\.(?!\d))[\w.]*"
_QUOTED = r"[^{0}\\\x00-\x1f\x7f]*"
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?L?)"
    rf"|(?P<name>{_NAME}|`{_QUOTED.format('`')}`)"
    rf"""|(?P<string>"{_QUOTED.format('"')}"|'{_QUOTED.format("'")}')"""
    r"|(?P<sign>%in%|\|\||\*\*|[=!<>]=|[-+*/^:|&!<>~(),=])"
    r"|(?P<stray>\S)"
)


@dataclass(frozen=True)
class Node:
    """An expression. Two nodes are equal if R would print them alike, as `text`.

    A call's `head` is its function, its operator, or "(" for parentheses.
    """

    text: str
    kind: Literal["name", "literal", "call"] = field(compare=False)
    head: str = field(default="", compare=False)
    value: float | str | bool = field(default="", compare=False)
    args: "tuple[Node, ...]" = field(default=(), compare=False)
    options: "tuple[tuple[str, Node], ...]" = field(default=(), compare=False)

    def calls(self, *heads: str) -> bool:
        return self.kind == "call" and self.head in heads

    def columns(self) -> list[str]:
        """Return the columns that the expression names, in order, each once."""
        if self.kind == "name":
            return [self.head]
        found: list[str] = []
        for part in (*self.args, *(value for _, value in self.options)):
            found += part.columns()
        return list(dict.fromkeys(found))

    @property
    def aliases(self) -> set[str]:
        """What a user may call this variable: factor(dose) is also just dose."""
        columns = self.columns()
        return {self.text, *columns} if len(columns) == 1 else {self.text}

    @property
    def label(self) -> str:
        """What to call this variable in results, where factor(dose) is just dose."""
        if self.calls("factor", "as.factor", "relevel"):
            return self.args[0].label
        return self.head if self.kind == "name" else self.text

    def substituted(self, new: "Mapping[Node, Node]") -> "Node":
        if self in new or self.kind != "call":
            return new.get(self, self)
        args = [arg.substituted(new) for arg in self.args]
        if not re.fullmatch(_NAME, self.head):
            return operation(self.head, *args)
        return call(self.head, args, self.options)


def name_node(name: str) -> Node:
    plain = re.fullmatch(_NAME, name) and name not in _RESERVED
    return Node(name if plain else f"`{name}`", "name", name)


def operation(sign: str, *args: Node) -> Node:
    gap = "" if sign in _UNSPACED else " "
    if len(args) == 2:
        return Node(f"{args[0].text}{gap}{sign}{gap}{args[1].text}", "call", sign, args=args)
    return Node(f"{sign}{args[0].text}{')' if sign == '(' else ''}", "call", sign, args=args)


def call(function: str, args: Sequence[Node], options: Sequence[tuple[str, Node]] = ()) -> Node:
    spelled = [arg.text for arg in args] + [f"{name} = {value.text}" for name, value in options]
    text = f"{function}({', '.join(spelled)})"
    return Node(text, "call", function, args=tuple(args), options=tuple(options))


def parse(text: str) -> Node:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The formula is longer than the limit of {MAX_CHARACTERS:,} characters.")
    parser = _Parser(text)
    node = parser.expression()
    if parser.peek():
        parser.refuse("an operator such as + is missing, or a bracket was never opened")
    return node


def _number_node(value: float) -> Node:
    """R prints 15 significant digits, in scientific notation only where that is shorter."""
    digits, exponent = f"{value:.14e}".split("e")
    digits = digits.rstrip("0").rstrip(".")
    decimals = max(0, len(digits.replace(".", "")) - 1 - int(exponent))
    return Node(min(f"{value:.{decimals}f}", f"{digits}e{exponent}", key=len), "literal", "", value)


class _Parser:
    """Precedence climbing, with R's precedences."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = list(_TOKEN.finditer(text))
        self.at = 0
        if len(self.tokens) > MAX_TOKENS:
            raise InputError(
                f"The formula has more than the limit of {MAX_TOKENS} names and signs."
            )

    def peek(self, ahead: int = 0) -> str:
        token = self.tokens[self.at + ahead][0] if self.at + ahead < len(self.tokens) else ""
        return "^" if token == "**" else token

    def take(self, sign: str) -> bool:
        found = self.peek() == sign
        self.at += found
        return found

    def refuse(self, problem: str) -> NoReturn:
        place = "at its end"
        if self.peek():
            start = self.tokens[self.at].start()
            place = f"at character {start + 1} ({self.text[start : start + 20]!r})"
        raise InputError(f"The formula cannot be read {place}: {problem}.")

    def expression(self, binding: int = 0, depth: int = 0) -> Node:
        if depth > MAX_NESTING:
            self.refuse(f"it is nested more deeply than the limit of {MAX_NESTING}")
        left = self.operand(depth + 1)
        while _BINDING.get(sign := self.peek(), 0) > binding:
            self.at += 1
            from_the_right = sign == "^"
            left = operation(
                sign, left, self.expression(_BINDING[sign] - from_the_right, depth + 1)
            )
        return left

    def operand(self, depth: int) -> Node:
        token = self.peek()
        if token in _PREFIX_BINDING:
            self.at += 1
            return operation(token, self.expression(_PREFIX_BINDING[token], depth))
        if self.take("("):
            inner = self.expression(0, depth)
            self.close()
            return operation("(", inner)
        kind = self.tokens[self.at].lastgroup if token else None
        if kind not in ("number", "name", "string") or token == "``":
            self.refuse("a name or a number should come here; put an unusual name in `backticks`")
        if kind == "number" and not math.isfinite(float(token.rstrip("L"))):
            self.refuse("the number is too large")
        self.at += 1
        if kind == "number":
            return _number_node(float(token.rstrip("L")))
        if kind == "string":
            return Node('"' + token[1:-1].replace('"', r"\"") + '"', "literal", "", token[1:-1])
        if token in _FLAGS:
            return Node(token, "literal", "", _FLAGS[token])
        if not token.startswith("`") and self.take("("):
            return self.arguments(token, depth)
        return name_node(token.strip("`"))

    def arguments(self, function: str, depth: int) -> Node:
        args: list[Node] = []
        options: list[tuple[str, Node]] = []
        while not (args or options) or self.take(","):
            if self.peek(1) == "=" and re.fullmatch(_NAME, option := self.peek()):
                self.at += 2
                options.append((option, self.expression(0, depth)))
            else:
                args.append(self.expression(0, depth))
        self.close()
        return call(function, args, options)

    def close(self) -> None:
        if not self.take(")"):
            self.refuse("a closing bracket should come here")
