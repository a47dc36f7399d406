"""Parses each formula of a sentence into statements: chains of syntax trees, and their role."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

from proofs.claims.expressions import Expression, UnsupportedError, list_names
from proofs.claims.parser import parse_expression
from proofs.claims.relations import RELATION_SIGNS, split_chains
from proofs.claims.tokens import Token, tokenize_latex
from proofs.documents.sentences import PLACEHOLDER, Formula, Sentence


class Role(Enum):
    """What the words before a statement say about it."""

    ASSERTED = auto()
    DECLARED = auto()  # let, suppose, where
    SUPPOSED = auto()  # if, when
    CITED = auto()  # since, using
    GOAL = auto()  # show that
    DENIED = auto()  # it is false that


_CUES = {
    Role.GOAL: r"(?:show|prove|verify|check|claim|derive)s?(?: that)?|whether",
    Role.DENIED: r"false|wrong(?:ly)?|incorrect(?:ly)?|tempting|mistake|cannot|can't|never"
    r"|not (?:true|have|hold|mean|imply|write|assume)",
    Role.DECLARED: r"let(?!'s|’s| us)|suppos\w+|assum\w+|defin(?:e|ing)|defined (?:as|by)|denot\w+"
    r"|where|given(?! by)|consider|set(?:ting)?|put|take|with(?! respect)|such that|subject to"
    r"|s\.t\.|satisf\w+|constraints?|solve",
    Role.SUPPOSED: r"if|iff|when(?:ever)?|case|unless|provided|for|at",
    Role.CITED: r"since|because|using|use[sd]|recall(?: that)?",
    Role.ASSERTED: r"then|so|hence|thus|therefore|gives?|get|yields?|obtain|have|implies|follows"
    r"|becomes|find|is|are|compute|expand\w*",
}
_CUE_PATTERN = re.compile(
    "|".join(rf"\b(?P<{role.name}>{cue})(?!\w)" for role, cue in _CUES.items()) + "|(?P<ARROW>⇒)",
    re.IGNORECASE,
)
_CONSEQUENCE = re.compile(
    r"(?i)[\s,.:;]*((and|which|this|it|that|we|get|have|obtain)\b[\s,:]*)*"
    r"(so|hence|thus|therefore|gives|giving|yields|implies|follows that|⇒"
    r"|(rearrang|simplify|expand|(pre|post)?multiply|divid|solv|invert|transpos)ing)[\s,:]*"
    r"(((we|get|have|obtain|gives|yields|both|sides|by|for|on|the|left|right|inverse)\b"
    rf"|{PLACEHOLDER})[\s,:]*)*"
)


@dataclass(frozen=True)
class Side:
    """One side of a relation. Without a `tree`, `error` names what is unsupported."""

    source: str
    texts: tuple[str, ...]
    tree: Expression | None
    error: str = ""

    def list_names(self) -> list[str]:
        """The symbols or, if the side was not parsed, each short run of tokens that is one."""
        if self.tree:
            return list_names(self.tree)
        return list(_find_symbols(self.texts[:100]))


@dataclass(frozen=True)
class Statement:
    """`sides[i] signs[i] sides[i + 1]`, with the line of each sign. A lone term has no sign."""

    formula: Formula
    sides: list[Side]
    signs: list[str]
    lines: list[int]
    role: Role
    prefix: str = ""  # The text or the arrow before it, within the formula.
    is_first: bool = True  # Of its formula.
    is_conclusion: bool = False  # No words but a connective such as "hence" surround it.

    def is_supported(self) -> bool:
        """Whether it is a declaration, a chain of judged relations, or a symbol in a list."""
        if self.signs == ["∈"] or not self.signs:
            return self.get_symbol() is not None
        return RELATION_SIGNS.issuperset(self.signs)

    def get_symbol(self) -> str | None:
        """The name of the first side, if that is a symbol."""
        tree = self.sides[0].tree
        return tree.label if tree and tree.op == "symbol" else None


def find_role(text: str) -> Role:
    """The role of what follows `text`: that of the last cue, unless `text` denies or asks it."""
    role, word = Role.ASSERTED, ""
    for match in _CUE_PATTERN.finditer(text[-500:]):
        cue = Role.ASSERTED if match["ARROW"] else Role[match.lastgroup or ""]
        is_weak = match[0].lower() in ("is", "are", "have", "with", "for", "at", "take", "set")
        # In "suppose that A is square and Ax = 0", the verb does not end the supposition.
        if (
            cue == Role.ASSERTED
            and is_weak
            and re.search(r"\b(and|and that|i\.e\.,?)\s*$", text[-20:])
        ):
            continue
        if role in (Role.GOAL, Role.DENIED) and (cue == Role.ASSERTED or is_weak):
            continue
        # "for" and "at" introduce only the formula right after them.
        if match[0].lower() not in ("for", "at") or not text[-500:][match.end() :].strip():
            role, word = cue, match[0].lower()
    # In "since a = b, c = d", the comma ends the clause. In "let a = b, c = d", it does not.
    is_clause = role in (Role.CITED, Role.SUPPOSED) or word in (
        "with",
        "given",
        "setting",
        "assuming",
    )
    return Role.ASSERTED if is_clause and text.rstrip().endswith(",") else role


def _parse_side(
    texts: Sequence[str], source: str, functions: Container[str], is_prime_transpose: bool
) -> Side:
    try:
        tree = parse_expression(texts, functions, is_prime_transpose=is_prime_transpose)
    except UnsupportedError as error:
        return Side(source, tuple(texts), None, str(error))
    return Side(source, tuple(texts), tree)


@lru_cache(maxsize=256)
def _find_symbols(texts: tuple[str, ...]) -> tuple[str, ...]:
    """At each position, the longest run of up to 12 tokens that is a symbol."""
    names, start = [], 0
    while start < len(texts):
        runs = (texts[start:end] for end in range(min(start + 12, len(texts)), start, -1))
        sides = (_parse_side(run, "", (), True) for run in runs)
        side = next((side for side in sides if side.tree and side.tree.op == "symbol"), None)
        names += list_names(side.tree) if side and side.tree else []
        start += len(side.texts) if side else 1
    return tuple(dict.fromkeys(names))


def _get_source(formula: Formula, tokens: Sequence[Token]) -> str:
    if not tokens:
        return ""
    start, end = min(token.start for token in tokens), max(token.end for token in tokens)
    # Delimiter sizes and macro arguments lie just outside the tokens that they produce.
    opening = re.search(
        r"\\(left|underbrace\{|boxed\{|math[a-z]+)\s*$", formula.source[:start][-20:]
    )
    start -= len(opening[0]) if opening else 0
    source = formula.source[start:end]
    source += "}" * max(0, source.count("{") - source.count("}"))
    return " ".join(re.sub(r"\\\\\s*&", " ", source).split())


def _parse_formula(
    formula: Formula, preceding_text: str, functions: Container[str], is_prime_transpose: bool
) -> list[Statement]:
    try:
        if not formula.is_closed:
            raise UnsupportedError("a formula without its closing delimiter")
        chains = split_chains(tokenize_latex(formula.source, formula.macros))
    except UnsupportedError as error:
        if not (match := re.search(r"=|\\[lg]eq?\b", formula.source)):
            return []
        sources = formula.source[: match.start()], formula.source[match.end() :]
        sides = [Side(" ".join(source[:100].split()), (), None, str(error)) for source in sources]
        return [Statement(formula, sides, ["="], [formula.get_line(match.start())], Role.ASSERTED)]
    statements: list[Statement] = []
    for chain in chains:
        prefix = chain.prefix.replace(r"\text", " ")
        # Only the first of several rows is introduced by the words before the display.
        is_new_row = (
            formula.is_display
            and statements
            and not prefix.strip()
            and find_role(preceding_text) == Role.CITED
        )
        preceding_text += " so " if is_new_row else prefix.replace("{", " ").replace("}", " ")
        sides = [
            _parse_side(
                [t.text for t in side], _get_source(formula, side), functions, is_prime_transpose
            )
            for side in chain.sides
        ]
        lines = [formula.get_line(sign.start) for sign in chain.signs]
        signs = [sign.text for sign in chain.signs]
        statements.append(
            Statement(
                formula,
                sides,
                signs,
                lines,
                find_role(
                    preceding_text
                    if chain is chains[0] or prefix.strip(" ,")
                    else preceding_text.rstrip(" ,")
                ),
                prefix,
                not statements,
            )
        )
    return statements


def parse_sentence(
    sentence: Sentence, functions: Container[str], is_prime_transpose: bool
) -> list[list[Statement]]:
    """The statements of each formula of `sentence`."""
    texts = sentence.text.split(PLACEHOLDER)
    results, preceding_text, connective = [], "", ""
    for text, formula, next_text in zip(texts, sentence.formulas, texts[1:], strict=False):
        # In "Let x be a vector: $$...$$", the cue does not reach past the earlier formula.
        is_detached = (
            formula.is_display
            and PLACEHOLDER in preceding_text
            and not re.search(r"\band\s*$", text)
        )
        preceding_text = (preceding_text[-500:] + " so " * is_detached) + text
        statements = _parse_formula(formula, preceding_text, functions, is_prime_transpose)
        is_unqualified = not next_text.strip(" .,") or bool(_CONSEQUENCE.fullmatch(next_text))
        connective = connective[-500:] + text
        for index, statement in enumerate(statements):
            words = connective * statement.is_first + re.sub(r"\\?[{}]", " ", statement.prefix)
            if is_unqualified and _CONSEQUENCE.fullmatch(words):
                statements[index] = replace(statement, is_conclusion=True)
        results.append(statements)
        connective = "" if any(s.signs for s in statements) else connective + PLACEHOLDER
        preceding_text += PLACEHOLDER
    return results
