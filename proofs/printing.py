"""Terms and claims as LaTeX or as plain text. Brackets follow the way a term was written."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction

from proofs.kernel import SCALAR, Claim, Term, number

# Operator precedence levels.
_SUM, _PRODUCT, _POWER, _ATOM = range(4)

_GREEK = {
    "Lambda": "Λ",
    "Sigma": "Σ",
    "delta": "δ",
    "lambda": "λ",
    "mu": "μ",
    "sigma": "σ",
    "tau": "τ",
    "alpha": "α",
    "beta": "β",
    "eta": "η",
    "theta": "θ",
}
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

# Each format string, as plain text and as LaTeX.
_FORMATS = {
    "transpose": ("%sᵀ", r"%s^{\top}"),
    "square": ("%s²", "%s^{2}"),
    "inverse": ("%s⁻¹", "%s^{-1}"),
    "fraction": ("(%s/%s)", r"\frac{%s}{%s}"),
    "times": ("%s·%s", r"%s \cdot %s"),
    "scale": ("%s %s", r"%s\, %s"),
    "minus": ("−", "-"),
    "norm": ("‖%s‖²", r"\lVert %s \rVert_F^{2}"),
    "trace": ("tr%s", r"\operatorname{tr}%s"),
    "abs": ("|%s|", r"\lvert %s \rvert"),
    "sign": ("sign(%s)", r"\operatorname{sign}(%s)"),
    "sort": ("sort(%s)", r"\operatorname{sort}(%s)"),
    "largest": ("max(%s)", r"\max(%s)"),
    "basis": ("basis(%s)", r"\operatorname{basis}(%s)"),
    "eigenvectors": ("eigenvectors(%s)", r"\operatorname{eigenvectors}(%s)"),
    "sqrt": ("sqrt(%s)", r"\sqrt{%s}"),
    "pinv": ("%s⁺", "%s^{+}"),
    "extension": ("extension(%s)", r"\operatorname{extension}(%s)"),
    "null": ("null(%s)", r"\operatorname{null}(%s)"),
    "ones": ("𝟏", r"\mathbf{1}"),
    "blocks": ("[%s]", r"\begin{bmatrix} %s \end{bmatrix}"),
    "diag": ("diag(%s)", r"\operatorname{diag}(%s)"),
    "beside": (", ", " & "),
    "above": ("; ", r" \\ "),
    "tall brackets": ("(%s)", r"\left(%s\right)"),
    "=": ("=", "="),
    "scalar >=": ("≥", r"\ge"),
    "scalar >": (">", ">"),
    ">=": ("⪰", r"\succeq"),
    ">": ("≻", r"\succ"),
    "diagonal": ("is diagonal", r"\text{ is diagonal}"),
    "descending": ("has a descending diagonal", r"\text{ has a descending diagonal}"),
}


def _split_subscript(name: str) -> tuple[str, str]:
    """V1 is V with the subscript 1, and mu_A is mu with the subscript A."""
    match = re.fullmatch(r"([^_]+?)(?:_(.+)|(\d+))", name)
    return (match[1], match[2] or match[3]) if match else (name, "")


def _format_text_name(name: str) -> str:
    base, subscript = _split_subscript(name)
    base = _GREEK.get(base, base)
    return f"{base}_{subscript}" if subscript.isalpha() else base + subscript.translate(_SUBSCRIPTS)


def _format_latex_name(name: str) -> str:
    base, subscript = _split_subscript(name)
    if base in _GREEK:
        base = "\\" + base
    elif len(base) > 1 and not base.isdigit():
        base = rf"\mathrm{{{base}}}"
    return f"{base}_{{{subscript}}}" if subscript else base


def _list_diagonal_blocks(term: Term) -> list[Term]:
    match term:
        case Term("above", (Term("beside", (a, Term("zero"))), Term("beside", (Term("zero"), b)))):
            return _list_diagonal_blocks(a) + _list_diagonal_blocks(b)
    return [term]


@dataclass(frozen=True)
class Printer:
    """A callable that formats a term or a claim."""

    formats: Mapping[str, str]
    format_name: Callable[[str], str]

    def __call__(self, item: Term | Claim) -> str:
        if isinstance(item, Term):
            return self._format_term(item)[0]
        if item.relation in ("diagonal", "descending"):
            operand = item.left if item.right.op == "zero" else item.difference
            return f"{self(operand)} {self.formats[item.relation]}"
        return f"{self(item.left)} {self.format_relation(item)} {self(item.right)}"

    def format_relation(self, claim: Claim) -> str:
        """The relation symbol between the two sides."""
        symbol = self.formats[claim.relation]
        is_scalar = claim.left.shape == SCALAR
        return self.formats.get(f"scalar {claim.relation}", symbol) if is_scalar else symbol

    def format_summands(self, term: Term) -> list[str]:
        """The signed summands of a term, between which a line may break."""
        if term.op != "sum":
            return [self(term)]
        return [*self.format_summands(term.args[0]), *map(self._format_signed, term.args[1:])]

    def _add_parentheses(self, content: str) -> str:
        is_tall = r"\frac" in content or r"\begin" in content
        return self.formats["tall brackets"] % content if is_tall else f"({content})"

    def _format_operand(self, min_precedence: int, term: Term) -> str:
        formatted, precedence = self._format_term(term)
        return formatted if precedence >= min_precedence else self._add_parentheses(formatted)

    def _format_fraction(self, numerator: Term, denominator: Term) -> str:
        min_precedence = _SUM if r"\frac" in self.formats["fraction"] else _POWER
        return self.formats["fraction"] % (
            self._format_operand(min_precedence, numerator),
            self._format_operand(min_precedence, denominator),
        )

    def _format_blocks(self, term: Term, op: str) -> str:
        if term.op == op:
            return self.formats[op].join(self._format_blocks(arg, op) for arg in term.args)
        return self._format_blocks(term, "beside") if op == "above" else self(term)

    def _format_term(self, term: Term) -> tuple[str, int]:
        formats = self.formats
        match term:
            case Term("variable" | "named"):
                return self.format_name(term.label), _ATOM
            case Term("zero"):
                return "0", _ATOM
            case Term("identity"):
                return "1" if term.shape == SCALAR else "I", _ATOM
            case Term("ones"):
                return formats["ones"], _ATOM
            case Term("number"):
                numerator, denominator = abs(Fraction(term.label)).as_integer_ratio()
                magnitude = (
                    str(numerator)
                    if denominator == 1
                    else formats["fraction"] % (numerator, denominator)
                )
                if term.label.startswith("-"):
                    return formats["minus"] + magnitude, _SUM
                return magnitude, _ATOM if denominator == 1 else _PRODUCT
            case Term("sum"):
                return " ".join(self.format_summands(term)), _SUM
            case Term("scale", (Term("number", label="-1"), a)):
                return formats["minus"] + self._format_operand(_PRODUCT, a), _SUM
            case Term("product" | "scale", (a, b)) if a == b:
                return formats["square"] % self._format_operand(_ATOM, a), _POWER
            case Term("scale", (Term("inverse", (b,)), a)) if a.shape == SCALAR:
                return self._format_fraction(a, b), _PRODUCT
            case Term("product", (a, b)):
                return (
                    f"{self._format_operand(_PRODUCT, a)} {self._format_operand(_POWER, b)}",
                    _PRODUCT,
                )
            case Term("scale", (a, b)):
                factor, operand = (
                    self._format_operand(_PRODUCT, a),
                    self._format_operand(_PRODUCT, b),
                )
                starts_with_digit = operand[0].isdigit() or operand.startswith(formats["ones"])
                return formats["times" if starts_with_digit else "scale"] % (
                    factor,
                    operand,
                ), _PRODUCT
            case Term("inverse", (a,)) if a.shape == SCALAR:
                return self._format_fraction(number(1), a), _PRODUCT
            case Term("transpose" | "inverse" | "pinv", (a,)):
                return formats[term.op] % self._format_operand(_ATOM, a), _POWER
            case Term("trace", (Term("identity", shape=(atoms, _)),)):
                return " + ".join(map(self.format_name, atoms)) or "0", _SUM if atoms[1:] else _ATOM
            case Term("trace", (Term("product", (Term("transpose", (a,)), b)),)) if a == b:
                return formats["norm"] % self(a), _POWER
            case Term("trace", (a,)):
                return formats["trace"] % self._add_parentheses(self(a)), _POWER
            case Term("above") if len(blocks := _list_diagonal_blocks(term)) > 2:
                return formats["diag"] % ", ".join(map(self, blocks)), _ATOM
            case Term("beside" | "above"):
                return formats["blocks"] % self._format_blocks(term, "above"), _ATOM
        return formats[term.op] % self(term.args[0]), _ATOM

    def _format_signed(self, term: Term) -> str:
        match term:
            case Term("scale", (Term("number", label="-1"), a)):
                return f"{self.formats['minus']} {self._format_operand(_PRODUCT, a)}"
        return f"+ {self._format_operand(_PRODUCT, term)}"


text = Printer({key: template for key, (template, _) in _FORMATS.items()}, _format_text_name)
latex = Printer({key: template for key, (_, template) in _FORMATS.items()}, _format_latex_name)
