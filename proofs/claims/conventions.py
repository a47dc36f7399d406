"""What notation implies about symbols whose shapes are not declared."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from proofs.claims.expressions import Expression, get_letter, list_names
from proofs.claims.names import ACCENTS, has_vector_font, is_word
from proofs.claims.parser import read_size

SIZE_LETTERS = "nNmpdkr"
# These name scalars unless they are transposed or declared otherwise.
SCALAR_LETTERS = "λσηγτκρα" + SIZE_LETTERS


def is_offset_name(name: str) -> bool:
    """Whether a name is usual for a mean or a bias."""
    return get_letter(name) in "μmb" or ACCENTS[r"\bar"] in name or name.endswith("_0")


def _list_operands(node: Expression) -> Iterator[str]:
    """The symbols that are vectors if `node` is a vector."""
    if node.op == "symbol":
        yield node.label
    elif node.op == "entry" and node.args[1].op == "colon":
        yield from _list_operands(node.args[0])
    elif node.op in ("sum", "negate", "transpose"):
        for arg in node.args:
            yield from _list_operands(arg)
    elif node.op == "divide":
        yield from _list_operands(node.args[0])
    elif node.op == "product":
        names = _list_operands(node.args[-1])
        yield from (name for name in names if get_letter(name) not in SCALAR_LETTERS)


def find_vector_names(nodes: Iterable[Expression]) -> set[str]:
    """The lowercase symbols that are bold, transposed, or in a norm or an inner product."""
    names: set[str] = set()
    for node in nodes:
        if node.op in ("transpose", "norm", "inner"):
            names.update(name for arg in node.args for name in _list_operands(arg))
        elif node.op == "symbol" and has_vector_font(node.label):
            names.add(node.label)
    return {name for name in names if get_letter(name).islower()}


def _list_summands(node: Expression) -> Iterator[Expression]:
    if node.op in ("sum", "negate"):
        for arg in node.args:
            yield from _list_summands(arg)
    else:
        yield node


def find_scalar_names(nodes: Iterable[Expression]) -> set[str]:
    """The symbols that are words, such as RSS, or summands of a denominator or a radicand."""
    names: set[str] = set()
    for node in nodes:
        if node.op in ("divide", "sqrt"):
            names.update(
                part.label for part in _list_summands(node.args[-1]) if part.op == "symbol"
            )
        elif node.op == "symbol" and is_word(node.label):
            names.add(node.label)
    return names


def find_operand_names(nodes: Iterable[Expression]) -> set[str]:
    """The symbols that are used as y is in Xᵀy or in yᵀX, which a scalar would not be."""
    pairs = (pair for node in nodes if node.op == "product" for pair in pairwise(node.args))
    symbols = (
        s for a, b in pairs if a.op == "transpose" for s in (a.args[0], b) if s.op == "symbol"
    )
    return {symbol.label for symbol in symbols if get_letter(symbol.label) in "xyzuvwβθ"}


def find_size_names(nodes: Iterable[Expression]) -> set[str]:
    """The symbols in subscripts such as that of I_n, in summation bounds and in exponents."""
    names: set[str] = set()
    for node in nodes:
        if node.op in ("identity", "ones", "zero"):
            names.update(name for arg in node.args for name in read_size(arg).names)
        elif node.op == "summation":
            names.update(list_names(*node.args[1:]))
        elif node.op == "power":
            names.update(name for name in list_names(node.args[1]) if name in SIZE_LETTERS)
    return names
