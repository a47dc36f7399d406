"""Finds the English words that describe symbols, as in "let $A$ be a symmetric $n × n$ matrix"."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from proofs.claims.expressions import Expression, UnsupportedError, list_names
from proofs.claims.relations import read_dimensions
from proofs.claims.sizes import Shape
from proofs.documents.sentences import PLACEHOLDER, Sentence
from proofs.documents.statements import Role, Statement, find_role

# In the annotated text, <3> is formula 3 as a subject and [3] is formula 3 as dimensions.
_SUBJECTS = r"<\d+>(?:(?:,| and|, and) <\d+>){0,12}"
_PREPOSITION = r"(?:of|on|onto|to|by|in|into|from|than|between|over)"
_MODIFIER = (
    r"(?:\[\d+\]|real|square|symmetric|orthogonal|orthonormal|unitary|diagonal|invertible"
    r"|positive|semi|definite|semidefinite|nonsingular|nonzero|unit|idempotent|projection|skew"
    r"|covariance|column|row|centered|ones|all|identity|permutation|rotation|arbitrary|any|data"
    r"|design|dimensional|not|non)"
)
_NOUN = r"(?:matrix|matrices|vectors?|eigenvectors?|scalars?|projection|projector|constants?)"
_VERB = (
    r"(?:be|is|are|denotes?|has|have|being|as|with|satisfies|represents?|contains?|holds?"
    r"|collects?|commutes?|spans?|solves|minimi[sz]es|lies)"
)
# Without a verb, as in "with $U$ orthogonal" and "$X$, the data matrix".
_APPOSITION = (
    rf"(?!column|row|data|design|dimens|all|any){_MODIFIER}|(?:an?|the)(?! (?:\w+ ){{0,3}}<)"
)
_CLAUSE_END = (
    rf"(?=,? (?:and|while|with|but) (?:let |also )?{_SUBJECTS} |, {_SUBJECTS}|[;:]|\(|$"
    r"|,? (?:then|so|hence|thus|therefore|we|it|this|where|since|because|if|let|show|prove)\b)"
)
_POSTNOMINAL = re.compile(
    rf"(?P<subjects>{_SUBJECTS}),? "
    rf"(?=(?P<words>(?:{_VERB}|{_APPOSITION})(?!\w).{{0,300}}?){_CLAUSE_END})"
)
_PRENOMINAL = re.compile(
    rf"(?<!\w)(?P<words>(?:(?:{_MODIFIER}|\w+(?= {_NOUN})),? ){{0,6}}"
    rf"(?:{_NOUN} |(?<=ic )|(?<=al )|(?<=le )|(?<=te )))"
    rf"(?P<subjects>{_SUBJECTS})(?=(?P<tail> of <\d+>.{{0,200}}|))"
)
_QUESTION = re.compile(r"(?:why )?(?:is|are|must|can|does) (?:the matrix )?<")
_DECOMPOSITION = re.compile(
    r"\bsvd\b|singular value decomp|eigen ?decomp|spectral (?:decomp|theorem)|\bqr\b|diagonali[sz]"
)


@dataclass
class Description:
    """`words` apply to each subject. `operands` and `shapes` are the formulas among the words."""

    subjects: list[Expression]
    words: str
    role: Role
    is_introduction: bool = False  # As in "let A be", or "for any matrix A".
    operands: dict[str, Expression] = field(default_factory=dict)
    shapes: dict[str, Shape] = field(default_factory=dict)


def _normalize_words(text: str) -> str:
    text = re.sub(r"\\(?:emph|text[a-z]+|begin\{\w+\}|end\{\w+\})|[*_{}]", "", text.lower())
    text = re.sub(r"[-–~]", " ", text).replace("centred", "centered")
    text = re.sub(r"\bnon (singular|zero|negative)", r"non\1", text)
    text = re.sub(
        r"\((?=semi|thin|full|reduced|real|square|unit|sym|orth|column)([a-z ]*)\)", r"\1 ", text
    )
    return " ".join(text.split())


class Annotation:
    """A sentence in lowercase, with a marker in place of each formula."""

    def __init__(self, sentence: Sentence, formulas: Sequence[Sequence[Statement]]) -> None:
        self._operands: dict[str, Expression] = {}
        self._shapes: dict[str, Shape] = {}
        self._formulas = formulas
        self._relation_markers: set[str] = set()  # Of the subjects in formulas such as x ∈ ℝⁿ.
        first, *texts = re.sub(r"[<>\[\]]", " ", sentence.text).split(PLACEHOLDER)
        markers = map(self._make_marker, formulas)
        text = _normalize_words(first + "".join(map(str.__add__, markers, texts, strict=True)))
        self.text = re.sub(
            r"<(\d+)> (?:by|x|×) <(\d+)>|<(\d+)> (?=vector|dimensional)",
            self._join_dimensions,
            text,
        )

    def _join_dimensions(self, match: re.Match[str]) -> str:
        """Read "$m$-by-$n$" and "$n$-vector"."""
        operands = [self._operands[f"<{index}>"] for index in match.groups() if index]
        if not all(operand.op == "symbol" and operand.label in "nNmpdkr" for operand in operands):
            return match[0]
        return self._add_shape(
            read_dimensions("×".join(operand.label for operand in operands))
        ) + " " * (not match[2])

    def _add_shape(self, shape: Shape) -> str:
        marker = f"[{len(self._shapes)}]"
        self._shapes[marker] = shape
        return marker

    def _make_marker(self, statements: Sequence[Statement]) -> str:
        if len(statements) == 1 and not statements[0].signs and "×" in statements[0].sides[0].texts:
            with suppress(UnsupportedError):
                return self._add_shape(read_dimensions(statements[0].sides[0].texts))
        markers = []
        for statement in statements:
            tree = statement.sides[0].tree
            if (
                tree
                and (not statement.signs or statement.get_symbol())
                and not statement.formula.is_display
                # In "let λ > 0 and u be a unit vector", the words do not apply to λ.
                and not (tree.label.islower() and statement.signs in ([">"], [">="]))
            ):
                markers.append(f"<{len(self._operands)}>")
                self._operands[markers[-1]] = tree
                self._relation_markers.update(markers if statement.signs else ())
        return ", ".join(markers) or "…"

    def _describe(self, match: re.Match[str], words: str) -> Description:
        markers = re.findall(r"<\d+>", match["subjects"])
        # In "let x ∈ ℝⁿ and u be a unit vector", the clause about x is complete.
        if match.re is _POSTNOMINAL and markers[-1] not in self._relation_markers:
            markers = [marker for marker in markers if marker not in self._relation_markers]
        subjects = [self._operands[marker] for marker in markers]
        preceding_text = self.text[max(0, match.start() - 300) : match.start("subjects")]
        is_introduction = bool(
            re.search(
                rf"\b(let|consider|given|any|all|arbitrary|general)\b(?!.*\b{_PREPOSITION}\b)",
                preceding_text[-60:],
            )
            and not re.search(r"\b(also|further|moreover|addition)", self.text)
        )
        return Description(
            subjects,
            words,
            Role.GOAL if _QUESTION.match(self.text) else find_role(preceding_text),
            is_introduction,
            self._operands,
            self._shapes,
        )

    def generate_descriptions(self) -> Iterator[Description]:
        for match in _PRENOMINAL.finditer(self.text):
            if match["words"]:
                yield self._describe(match, match["words"] + match["tail"])
        for match in _POSTNOMINAL.finditer(self.text):
            preceding_text = self.text[max(0, match.start() - 60) : match.start()]
            owner = re.search(
                rf"(?:(columns|rows)|\w+) {_PREPOSITION} (?:the )?(?:matrix )?$", preceding_text
            )
            if not owner:
                yield self._describe(match, match["words"])
            elif owner[1]:  # "The columns of U are orthonormal" is "U has orthonormal columns".
                is_partial = re.search(r"first|last|remaining", preceding_text[-40:])
                adjective = match["words"].removeprefix("are ").removeprefix("be ")
                yield self._describe(
                    match, "first" if is_partial else f"has {adjective} {owner[1]}"
                )
        if _DECOMPOSITION.search(self.text):
            yield from self._generate_factorizations()

    def _generate_factorizations(self) -> Iterator[Description]:
        statements = [s for group in self._formulas for s in group if s.role != Role.DENIED]
        words = "factorization " + self.text
        values = [s.sides[1].tree for s in statements if s.signs[:1] == ["="] and s.get_symbol()]
        if products := [tree for tree in values if tree and tree.op == "product"]:
            yield Description(products, words, Role.DECLARED)
        elif match := re.search(r"(?:svd|value decomposition) of [^<]{0,30}(<\d+>)", self.text):
            # "UΣVᵀ is the SVD of A" has no equation.
            trees = (side.tree for s in statements for side in s.sides if side.tree)
            for factors in (tree.args[:3] for tree in trees if tree.op == "product"):
                ops = [factor.op for factor in factors]
                if ops == ["symbol", "symbol", "transpose"] and len(list_names(*factors)) == 3:
                    operands = {"matrix": self._operands[match[1]]}
                    yield Description(
                        [Expression("product", factors)], words, Role.DECLARED, operands=operands
                    )
                    return
