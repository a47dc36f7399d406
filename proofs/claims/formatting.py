"""Expressions as Unicode text. The parser reads the text of a syntax tree back."""

from collections.abc import Iterable

from proofs.claims.expressions import Expression, Relation

# Operator precedence levels.
_SUM, _TERM, _PRODUCT, _POWER, _ATOM = range(5)

_INFIX_SIGNS = {"dot": "·", "kronecker": "⊗", "hadamard": "⊙", "divide": "/"}
_FUNCTION_NAMES = {"trace": "tr", "det": "det", "diag": "diag"}
_SUPERSCRIPTS = {"2": "²", "3": "³", "−1": "⁻¹"}
_RELATION_SIGNS = {"=": "=", "!=": "≠", ">=": "≥", ">": ">"}


def _format_operand(expression: Expression, min_precedence: int) -> str:
    text, precedence = _format_node(expression)
    return text if precedence >= min_precedence else f"({text})"


def _format_list(args: Iterable[Expression], separator: str = ", ") -> str:
    return separator.join(map(format_expression, args))


def _format_summand(term: Expression) -> str:
    if term.op == "negate":
        return "− " + _format_operand(term.args[0], _TERM)
    return "+ " + _format_operand(term, _TERM)


def _format_node(node: Expression) -> tuple[str, int]:
    args = node.args
    match node.op:
        case "symbol" | "index":
            return node.label, _ATOM
        case "number":
            return node.label.replace("-", "−"), _ATOM if node.label.isdigit() else _TERM
        case "identity" | "ones" | "zero" | "colon":
            text = {"identity": "I", "ones": "𝟏", "zero": "0", "colon": ":"}[node.op]
            return text + (f"_{{{_format_list(args, '×')}}}" if args else ""), _ATOM
        case "sum":
            text = " ".join(map(_format_summand, args))
            return (text[2:] if text[0] == "+" else text[0] + text[2:]), _SUM
        case "negate":
            return "−" + _format_operand(args[0], _TERM), _SUM
        case "product" | "scale":
            first, *others = (_format_operand(arg, _POWER) for arg in args)
            return " ".join(
                [first, *(f"({f})" if f[0] in "0123456789" else f for f in others)]
            ), _PRODUCT
        case "dot" | "kronecker" | "hadamard" | "divide":
            left, right = _format_operand(args[0], _PRODUCT), _format_operand(args[1], _POWER)
            return f"{left} {_INFIX_SIGNS[node.op]} {right}", _TERM
        case "transpose" | "inverse":
            return _format_operand(args[0], _ATOM) + ("ᵀ" if node.op[0] == "t" else "⁻¹"), _POWER
        case "power":
            exponent = format_expression(args[1])
            script = _SUPERSCRIPTS.get(exponent, f"^{{{exponent}}}")
            return _format_operand(args[0], _ATOM) + script, _POWER
        case "trace" if args[0].op == "identity" and args[0].shape[0].terms:
            return str(args[0].shape[0]), _SUM
        case "trace" | "det" | "diag" | "call":
            return f"{_FUNCTION_NAMES.get(node.op, node.label)}({_format_list(args)})", _POWER
        case "sqrt":
            return f"√({_format_list(args)})", _POWER
        case "norm" | "abs":
            bar = "‖" if node.op == "norm" else "|"
            text = format_expression(args[0])
            text = f"({text})" if "‖" in text or "|" in text else text
            return bar + text + bar + (f"_{node.label}" if node.label else ""), _ATOM
        case "inner":
            return f"⟨{_format_list(args)}⟩", _ATOM
        case "row":
            return _format_list(args), _ATOM
        case "matrix" | "above" | "beside":
            return f"[{_format_list(args, ', ' if node.op == 'beside' else '; ')}]", _ATOM
        case "entry":
            return f"{_format_operand(args[0], _ATOM)}_{{{_format_list(args[1:], ',')}}}", _POWER
        case "basis":
            return f"e_{_format_list(args)}", _ATOM
        case "summation":
            bounds = "={}}}^{{{}".format(*map(format_expression, args[1:])) if args[1:] else ""
            return f"∑_{{{node.label}{bounds}}} {_format_operand(args[0], _PRODUCT)}", _SUM
    variable = f"_{{{_format_list(args[1:])}}}" if args[1:] else ""
    return f"∇{variable} {_format_operand(args[0], _PRODUCT)}", _SUM


def format_expression(expression: Expression) -> str:
    return _format_node(expression)[0]


def format_relation(relation: Relation) -> str:
    left = format_expression(relation.left)
    if relation.op not in _RELATION_SIGNS:
        return f"{left} is {relation.op}"
    return f"{left} {_RELATION_SIGNS[relation.op]} {format_expression(relation.right)}"
