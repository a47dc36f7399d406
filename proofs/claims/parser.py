"""A recursive descent parser from the tokens of one side of a relation to a syntax tree."""

import re
import unicodedata
from collections.abc import Container, Sequence
from fractions import Fraction

from proofs.claims.expressions import (
    Expression,
    UnsupportedError,
    make_number,
    make_symbol,
)
from proofs.claims.names import ACCENTS, FONTS, attach_script, decorate_name, is_word, remove_font
from proofs.claims.sizes import MAX_SIZE, Size, make_size, sum_sizes

MAX_NESTING = 30  # Each level takes about ten of Python's 1,000 stack frames.
MAX_DIGIT_COUNT = 30

_BRACKETS = {"(": ")", "[": "]", "{": "}", r"\{": r"\}"}
_TERMINATORS = {"", "+", "-", ",", ";", "&", "\\\\", "⟩", *_BRACKETS.values()}
_INFIX_OPS = {"·": "dot", "×": "product", "*": "product", "⊗": "kronecker", "⊙": "hadamard"}
_FUNCTIONS = {"tr": "trace", "det": "det", "diag": "diag"}
# Before a parenthesis, these letters name functions rather than factors.
_FUNCTION_LETTERS = "fgℓφψE"
_INDEX_PAIR = re.compile(r"[i-l],?[i-l]")


def _make_product(factors: list[Expression]) -> Expression:
    return factors[0] if len(factors) == 1 else Expression("product", tuple(factors))


class _Parser:
    def __init__(
        self, tokens: Sequence[str], functions: Container[str], is_prime_transpose: bool
    ) -> None:
        self._tokens = [token for token in tokens if token != r"\quad"]
        self._functions = functions
        self._is_prime_transpose = is_prime_transpose
        self._index = 0
        self._closers: list[str] = []
        self._pending = make_number(0)

    def _peek(self, offset: int = 0) -> str:
        index = self._index + offset
        return self._tokens[index] if index < len(self._tokens) else ""

    def _advance(self) -> str:
        self._index += 1
        return self._peek(-1)

    def _accept(self, *texts: str) -> bool:
        is_match = self._peek() in texts
        self._index += is_match
        return is_match

    def _make_error(self) -> UnsupportedError:
        token = self._peek()
        descriptions = {"": "an incomplete formula", "…": "an ellipsis"}
        return UnsupportedError(descriptions.get(token, f"the notation {token}"))

    def _expect(self, text: str) -> None:
        if not self._accept(text):
            raise self._make_error()

    def parse_all(self, tokens: Sequence[str] | None = None) -> Expression:
        """Parse all remaining input or, as a nested input, `tokens`."""
        saved_state = self._tokens, self._index
        if tokens is not None:
            self._tokens, self._index = list(tokens), 0
        result, *others = self._parse_list("")
        self._tokens, self._index = saved_state
        if others:
            raise UnsupportedError("a list")
        return result

    def _parse_list(self, closer: str) -> list[Expression]:
        self._closers.append(closer)
        items = [self._parse_sum()]
        while self._accept(",", ";"):
            items.append(self._parse_sum())
        self._expect(self._closers.pop())
        return items

    def _parse_sum(self) -> Expression:
        terms: list[Expression] = []
        while not terms or self._peek() in ("+", "-"):
            is_negative = False
            while self._peek() in ("+", "-"):
                is_negative ^= self._advance() == "-"
            term = self._parse_term()
            terms.append(-term if is_negative else term)
        return terms[0] if len(terms) == 1 else Expression("sum", tuple(terms))

    def _is_at_factor(self) -> bool:
        token = self._peek()
        is_operator = token in _TERMINATORS or token in _INFIX_OPS or token == "/"
        return not (is_operator or token.startswith(r"\end") or token == self._closers[-1])

    def _parse_factors(self, stop_tokens: Container[str] = ()) -> list[Expression]:
        if self._accept("-"):
            return [-self._parse_factor()]
        factors = [self._parse_factor()]
        while self._is_at_factor() and self._peek() not in stop_tokens:
            factors.append(self._parse_factor())
        return factors

    def _parse_term(self, is_operand: bool = False) -> Expression:
        term = _make_product(self._parse_factors())
        while self._peek() in _INFIX_OPS or self._peek() == "/":
            if is_operand and self._peek(1) == "∑":
                break
            operator, factors = self._advance(), self._parse_factors()
            if operator != "/":
                term = Expression(_INFIX_OPS[operator], (term, _make_product(factors)))
            elif len(factors) == 1 or factors[0].op == "transpose":
                term = Expression("divide", (term, _make_product(factors)))
            elif (
                term.op == "number" and not factors[1].label.islower() and factors[1].op != "power"
            ):
                term = _make_product([Expression("divide", (term, factors[0])), *factors[1:]])
            else:
                raise UnsupportedError("an ambiguous a/bc")
        return term

    def _take_argument(self) -> list[str]:
        """The tokens of a TeX argument: one token, a braced group, or a decorated letter."""
        start = self._index
        while self._peek() in ACCENTS or self._peek() in FONTS:
            self._advance()
        depth = 0
        while token := self._advance():
            depth += (token == "{") - (token == "}")
            if depth <= 0:
                tokens = self._tokens[start : self._index]
                return tokens[1:-1] if tokens[0] == "{" else tokens
        raise UnsupportedError("a missing or unclosed argument")

    def _parse_argument(self) -> Expression:
        return self.parse_all(self._take_argument())

    def _take_scripts(self) -> list[tuple[str, list[str]]]:
        scripts = []
        while self._peek() in ("_", "^", "'"):
            operator = self._advance()
            scripts.append(("^", ["'"]) if operator == "'" else (operator, self._take_argument()))
        return scripts

    def _parse_factor(self) -> Expression:
        self._closers.append(self._closers[-1])
        if len(self._closers) > 2 * MAX_NESTING:
            raise UnsupportedError(f"nesting of more than {MAX_NESTING} levels")
        factor = self._apply_scripts(self._parse_primary())
        if self._peek() in ("(", "[") and (call := self._parse_call(factor)):
            factor = self._apply_scripts(call)
        self._closers.pop()
        return factor

    def _parse_call(self, function: Expression) -> Expression | None:
        if function.op == "transpose" and function.args[0].label in tuple(_FUNCTION_LETTERS[:2]):
            raise UnsupportedError("the derivative f'")
        if function.op != "symbol":
            return None
        name = function.label
        args = self._parse_list(_BRACKETS[self._advance()])
        base = remove_font(name).partition("_")[0]
        is_script = "SCRIPT" in unicodedata.name(name[0], "")
        is_named = base in _FUNCTION_LETTERS or is_script or is_word(name)
        if is_named or name in self._functions or len(args) > 1 or args[0].op == "symbol":
            return Expression("call", tuple(args), name)
        self._push_operand(args[0])
        return None

    def _push_operand(self, operand: Expression) -> None:
        """Unread a parsed group. Backtracking instead would take exponential time."""
        self._pending = operand
        self._index -= 1
        self._tokens[self._index] = "<operand>"

    def _apply_scripts(self, base: Expression) -> Expression:
        scripts = self._take_scripts()
        subscripts = ["".join(tokens) for operator, tokens in scripts if operator == "_"]
        if base.op in ("symbol", "identity", "ones", "number") and not (
            subscripts and scripts[0][0] == "^" and _INDEX_PAIR.fullmatch(subscripts[0])
        ):
            scripts.sort(key=lambda script: script[0] != "_")  # σ^2_i is σ_i^2.
        elif base.op == "norm":
            scripts.sort(key=lambda script: script[0] != "_")
        for operator, tokens in scripts:
            tokens = tokens[1:-1] if tokens[:1] == ["{"] and tokens.count("{") == 1 else tokens
            apply_script = self._apply_subscript if operator == "_" else self._apply_superscript
            base = apply_script(base, tokens)
        return base

    def _apply_subscript(self, base: Expression, tokens: list[str]) -> Expression:
        text = "".join(token for token in tokens if token not in "{}")
        text = re.sub(r"\\text\{(.*)\}", r"\1", text)
        if base.op == "norm":
            if text not in ("2", "F", "Fro", "fro"):
                raise UnsupportedError(f"the {text}-norm")
            return Expression("norm", base.args, text[0].upper())
        if base.op in ("identity", "ones") or base.label in ("0", "1"):
            op = {"0": "zero", "1": "ones"}.get(base.label, base.op)
            size = self.parse_all(tokens)
            sizes = size.args if "×" in tokens and size.op == "product" else (size,)
            return Expression(op, sizes)
        if base.op == "symbol" and "×" in tokens:
            return base
        if base.op == "symbol" and not re.fullmatch(r"[:·*],?\w|\w,?[:·*]", text):
            return make_symbol(attach_script(base.label, "_", text))
        indices = text.split(",") if "," in text else list(text)
        if not 0 < len(indices) < 3 or not all(re.fullmatch(r"[a-z:·*]|\d\d?", i) for i in indices):
            raise UnsupportedError(f"the subscript {text}")
        return Expression("entry", (base, *map(make_index, indices)))

    def _apply_superscript(self, base: Expression, tokens: list[str]) -> Expression:
        text = "".join(token for token in tokens if token not in "{}")
        if text in ("T", "⊤", "t") or (text == "'" and self._is_prime_transpose):
            return (Expression("ones") if base == make_number(1) else base).T
        if text in ("-T", "-⊤"):
            return Expression("power", (base, -make_number(1))).T
        if base.op == "symbol" and re.fullmatch(r"\(.*\)", text) and "_" not in base.label:
            return make_symbol(attach_script(base.label, "_", text[1:-1]))
        if base.op == "symbol" and re.fullmatch(r"[*'c]|[A-Za-z]{2,}|\(.*\)|\\text.*", text):
            return make_symbol(attach_script(base.label, "^", text))
        if text in ("+", r"\dagger", "*", "H", "'"):
            raise UnsupportedError(f"the superscript {text}")
        return Expression("power", (base, self.parse_all(tokens)))

    def _parse_primary(self) -> Expression:
        token = self._peek()
        if token.isdecimal() or (token == "." and self._peek(1).isdecimal()):
            return self._parse_number()
        self._advance()
        match token:
            case "<operand>":
                return self._pending
            case "(" | "[" | "{" | r"\{":
                items = self._parse_list(_BRACKETS[token])
                if len(items) > 1 and (self._peek() not in ("^", "'") or token == "{"):
                    raise UnsupportedError("a tuple or a set")
                row = Expression("row", tuple(items))
                return Expression("matrix", (row,)) if len(items) > 1 else items[0]
            case "‖" | "|":
                return Expression("norm" if token == "‖" else "abs", (self._parse_one(token),))
            case "⟨":
                items = self._parse_list("⟩")
                if len(items) != 2:
                    raise UnsupportedError("angle brackets without two operands")
                if self._accept("_") and self._take_argument() not in (["F"], ["2"]):
                    raise UnsupportedError("a weighted inner product")
                return Expression("inner", tuple(items))
            case r"\frac":
                return self._parse_fraction()
            case r"\sqrt" if self._peek() != "[":
                return Expression("sqrt", (self._parse_argument(),))
            case "√" if self._accept("("):
                return Expression("sqrt", (self._parse_one(")"),))
            case "∑":
                return self._parse_summation()
            case "∇" if self._peek() != "^":
                variable = (self._parse_argument(),) if self._accept("_") else ()
                return Expression("gradient", (self._parse_term(), *variable), "∇")
            case "I":
                return Expression("identity")
            case _ if token in _FUNCTIONS:
                return self._parse_function(_FUNCTIONS[token])
            case _ if token in ACCENTS or token in FONTS:
                return self._apply_decoration(self._parse_argument(), token)
            case _ if re.fullmatch(r"\\begin\{([pbBv]?matrix|smallmatrix|array)\}", token):
                return self._parse_matrix(token)
            case _ if token[:1].isalpha() and not (len(token) > 2 and token.islower()):
                return make_symbol(token)
        self._index -= 1
        raise self._make_error()

    def _parse_one(self, closer: str) -> Expression:
        item, *others = self._parse_list(closer)
        if others:
            raise UnsupportedError("a list")
        return item

    def _parse_number(self) -> Expression:
        digits = ""
        while self._peek().isdecimal() or (self._peek() == "." and self._peek(1).isdecimal()):
            digits += self._advance()
        if len(digits) > MAX_DIGIT_COUNT or digits.count(".") > 1:
            raise UnsupportedError(f"the number {digits[:MAX_DIGIT_COUNT]}")
        return Expression("number", label=digits if "." in digits else str(int(digits)))

    def _apply_decoration(self, operand: Expression, command: str) -> Expression:
        if operand.op == "symbol":
            return make_symbol(decorate_name(operand.label, command))
        if operand == make_number(1):
            return Expression("ones")
        if operand.op in ("number", "identity", "ones", "zero") and command != r"\hat":
            return operand
        if command == r"\mathbf" and operand.op == "power":
            return Expression(
                "power", (self._apply_decoration(operand.args[0], command), *operand.args[1:])
            )
        if command == r"\mathbf" or operand.op == "transpose":
            return operand.map_args(lambda arg: self._apply_decoration(arg, command))
        raise UnsupportedError(f"{command} over an expression")

    def _parse_function(self, op: str) -> Expression:
        if self._peek() in _BRACKETS:
            args = self._parse_list(_BRACKETS[self._advance()])
            if len(args) > 1 and op != "diag":
                raise UnsupportedError(f"{op} of a list")
            if op != "trace" or self._peek() != "^" or self._peek(1) not in ("T", "⊤"):
                return Expression(op, tuple(args))
            self._push_operand(args[0])  # tr(A)^T B is the trace of the whole product.
        return Expression(op, (_make_product(self._parse_factors(_FUNCTIONS)),))

    def _parse_fraction(self) -> Expression:
        numerator, denominator = self._take_argument(), self._take_argument()
        if numerator[:1] == denominator[:1] and numerator[:1] in (["∂"], ["d"]) and denominator[1:]:
            if numerator[1:2] == ["^"]:
                raise UnsupportedError("a second derivative")
            if denominator[1] not in "+-^_":
                operand = self.parse_all(numerator[1:]) if numerator[1:] else self._parse_term()
                return Expression("gradient", (operand, self.parse_all(denominator[1:])), "∂")
        return Expression("divide", (self.parse_all(numerator), self.parse_all(denominator)))

    def _parse_summation(self) -> Expression:
        scripts = dict(self._take_scripts())
        lower, upper = scripts.get("_", ["i"]), scripts.get("^")
        if lower[1:2] == ["="] and upper and lower[0].isalpha():
            bounds: tuple[Expression, ...] = (self.parse_all(lower[2:]), self.parse_all(upper))
        elif re.fullmatch(r"[a-z](,?[a-z])?(=1)?", "".join(lower)) and not upper:
            bounds = ()
        elif len(lower) == 1 and upper and lower[0].isalpha():
            bounds = (make_number(1), self.parse_all(upper))
        else:
            raise UnsupportedError(f"a sum over {''.join(lower)}")
        result = self._parse_term(is_operand=True)
        for index in reversed(lower[:1] if bounds else list(filter(str.isalpha, lower))):
            result = Expression("summation", (result, *bounds), index)
        return result

    def _parse_matrix(self, opening: str) -> Expression:
        if "array" in opening:
            self._take_argument()
        rows = []
        self._closers.append("")
        while not self._accept(opening.replace("begin", "end")):
            cells = [self._parse_sum()]
            while self._accept("&"):
                cells.append(self._parse_sum())
            rows.append(Expression("row", tuple(cells)))
            if not self._peek().startswith(r"\end"):
                self._expect("\\\\")
        self._closers.pop()
        if len({len(row.args) for row in rows}) != 1:
            raise UnsupportedError("a matrix whose rows have different element counts")
        matrix = Expression("matrix", tuple(rows))
        return Expression("det", (matrix,)) if "vmatrix" in opening else matrix


def make_index(text: str) -> Expression:
    """An index of an entry: a number, a letter, or a colon for a whole row or column."""
    if text in ":·*":
        return Expression("colon")
    return make_number(int(text)) if text.isdecimal() else Expression("index", label=text)


def parse_expression(
    tokens: Sequence[str], functions: Container[str] = (), *, is_prime_transpose: bool = True
) -> Expression:
    """The syntax tree of some token texts. `functions` are the names of defined functions."""
    return _Parser(tokens, functions, is_prime_transpose).parse_all()


def read_size(expression: Expression) -> Size:
    """The size that a syntax tree such as p + 1 denotes."""
    match expression:
        case Expression("symbol"):
            return make_size(expression.label)
        case Expression("number") if Fraction(expression.label).denominator == 1:
            return make_size(int(Fraction(expression.label)))
        case Expression("negate", (operand,)):
            return read_size(operand) * -1
        case Expression("sum"):
            return sum_sizes(map(read_size, expression.args))
        case Expression("product", (Expression("number", label=factor), operand)) if (
            factor.isdecimal() and int(factor) <= MAX_SIZE and operand.op == "symbol"
        ):
            return read_size(operand) * int(factor)
    raise UnsupportedError("a size that is not a sum of names and integers")
