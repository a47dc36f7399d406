"""Splits the tokens of a formula into chains of relations, and reads shape declarations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from proofs.claims.expressions import UnsupportedError
from proofs.claims.parser import parse_expression, read_size
from proofs.claims.sizes import ONE, SCALAR, Shape
from proofs.claims.tokens import Token

RELATION_SIGNS = frozenset(["=", ":=", "=:", "<=", ">=", "<", ">", "!="])
# These relations are not judged, but they separate the sides of a chain too.
_OTHER_SIGNS = (
    r"∈ ≈ \approx \sim \simeq \propto \perp \subset \subseteq \leftarrow \gets \mapsto \ll \gg"
    r" \to \rightarrow"
)
_SIGNS = RELATION_SIGNS | frozenset(_OTHER_SIGNS.split())
_ALIGNMENT = re.compile(
    r"\\(begin|end)\{(align(ed)?(at)?|eqnarray|split|gather(ed)?|equation|multline|flalign)\}"
)
_OPENERS = ("(", "[", "{", "⟨", r"\{", r"\begin")
_CLOSERS = (")", "]", "}", "⟩", r"\}", r"\end{")
_SEPARATORS = (",", ";", "⇒", r"\forall", r"\because", r"\text{")
_OPERATORS = ("+", "-", "×", "·")
_PUNCTUATION = (".", ":", r"\square", r"\blacksquare", r"\checkmark", r"\qed")


@dataclass
class Chain:
    """`sides[i] signs[i] sides[i + 1]`. `prefix` is the text or the arrow before the chain."""

    sides: list[list[Token]] = field(default_factory=lambda: [[]])
    signs: list[Token] = field(default_factory=list)
    prefix: str = ""


def _split_rows(tokens: Sequence[Token]) -> list[list[tuple[Token, bool]]]:
    """The rows of an alignment. Each token is paired with whether it is outside all brackets."""
    tokens = [token for token in tokens if not _ALIGNMENT.fullmatch(token.text)]
    depths, depth = [], 0
    for token in tokens:
        depth += token.text.startswith(_OPENERS)
        depths.append(depth)
        depth -= token.text.startswith(_CLOSERS)
    closings = [d for t, d in zip(tokens, depths, strict=True) if t.text.startswith(_CLOSERS)]
    if tokens and (tokens[0].text, tokens[-1].text) == ("{", "}") and closings.count(1) == 1:
        tokens, depths = tokens[1:-1], [d - 1 for d in depths[1:-1]]
    rows: list[list[tuple[Token, bool]]] = [[]]
    matrix_depth = 0
    for token, token_depth in zip(tokens, depths, strict=True):
        matrix_depth += token.text.startswith(r"\begin") - token.text.startswith(r"\end{")
        # With unbalanced brackets, the depth must not hide a relation sign.
        is_outer = token_depth <= 0 or (depth != 0 and token.text in RELATION_SIGNS)
        if token.text == "\\\\" and is_outer:
            rows.append([])
        elif is_outer or matrix_depth or token.text not in ("&", "\\\\"):
            rows[-1].append((token, is_outer))
    return rows


def _split_row(row: list[tuple[Token, bool]]) -> list[Chain]:
    """Split at commas and text and, after a complete relation, at wide spaces and at &."""
    chains = [Chain()]
    for token, is_outer in row:
        chain = chains[-1]
        side = chain.sides[-1]
        is_complete = bool(side) and side[-1].text not in _OPERATORS
        if not is_outer:
            side.append(token)
        elif token.text in _SIGNS:
            if chains[1:] and not (chain.signs or side or chain.prefix):
                chains.pop()
            chains[-1].signs.append(token)
            chains[-1].sides.append([])
        elif token.text in ("&", r"\quad"):
            if is_complete and chain.signs:
                chains.append(Chain())
        elif not token.text.startswith(_SEPARATORS) or (chain.signs and not is_complete):
            side.append(token)
        elif side:
            chains.append(Chain(prefix=token.text))
        else:
            chain.prefix += " " + token.text
    return chains


def _continues_side(chain: Chain) -> bool:
    """Whether `chain` starts with an operator, and so is the rest of a broken line."""
    return not chain.prefix and bool(chain.sides[0]) and chain.sides[0][0].text in _OPERATORS


def split_chains(tokens: Sequence[Token]) -> list[Chain]:
    """The chains of a formula. A row that starts with a sign or an operator continues a chain."""
    chains: list[Chain] = []
    target = None  # The chain that the next row may continue: later ones in its row are comments.
    for row in _split_rows(tokens):
        for index, chain in enumerate(_split_row(row)):
            previous = chains[-1] if index and chains else target
            if not chain.signs and not chain.sides[0]:
                continue
            is_open = previous and previous.sides[-1] and previous.sides[-1][-1].text in _OPERATORS
            is_rest = _continues_side(chain) and (
                not chain.signs or index > 0 or not (previous and previous.signs)
            )
            starts_with_sign = not chain.sides[0] and index == 0
            if previous and (is_open or is_rest or starts_with_sign):
                previous.sides[-1] += chain.sides[0]
                previous.sides += chain.sides[1:]
                previous.signs += chain.signs
            else:
                chains.append(chain)
                if index == 0 or not (target and target.signs):
                    target = chain
    for side in (side for chain in chains for side in chain.sides):
        while side and side[-1].text in _PUNCTUATION:
            side.pop()
    return chains


def read_dimensions(texts: Sequence[str]) -> Shape:
    """The shape that m × n denotes, or the column vector's shape for n alone."""
    if "×" not in texts:
        return read_size(parse_expression(texts)), ONE
    if (texts[0], texts[-1]) == ("(", ")") and texts.count("(") == 1:
        texts = texts[1:-1]
    index = texts.index("×")
    return read_size(parse_expression(texts[:index])), read_size(
        parse_expression(texts[index + 1 :])
    )


_SPACE = re.compile(
    r"(\\math(bb|bf|cal) )?R(?P<sign> _ (\+ \+|\+|> 0|>= 0))?( \^ (?P<size>[^^]+))?"
)


def read_space(texts: Sequence[str]) -> tuple[Shape, str]:
    """The shape of an element of a set such as ℝ^{m×n}, and its relation to 0 (>, >= or none)."""
    match = _SPACE.fullmatch(" ".join(text for text in texts if text not in "{}"))
    if not match or (match["size"] and (match["sign"] or match["size"].endswith("_ +"))):
        raise UnsupportedError(f"the set {''.join(texts)}")
    size, sign = match["size"], match["sign"] or ""
    if size in (None, "+"):
        return SCALAR, ">=" if sign in (" _ +", " _ >= 0") else ">" * bool(size or sign)
    return read_dimensions(size.split()), ""
