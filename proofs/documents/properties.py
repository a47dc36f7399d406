"""From the words that describe a symbol to its shape, to facts, and to words not understood."""

import re
from collections.abc import Callable

from proofs.claims.conventions import SCALAR_LETTERS
from proofs.claims.expressions import Expression, Relation, get_letter, list_names, make_number
from proofs.claims.problems import PartialShape
from proofs.claims.sizes import ONE, SCALAR
from proofs.documents.prose import Description

_IDENTITY = Expression("identity")


def _multiply(*factors: Expression) -> Expression:
    return Expression("product", factors)


def _make_orthonormal(a: Expression) -> Relation:
    return Relation("=", _multiply(a.T, a), _IDENTITY)


def _make_symmetric(a: Expression) -> Relation:
    return Relation("=", a.T, a)


type Property = Callable[[Expression], list[Relation]]
MATRIX_PROPERTIES: dict[str, Property] = {
    "orthonormal columns": lambda a: [_make_orthonormal(a)],
    "orthonormal rows": lambda a: [Relation("=", _multiply(a, a.T), _IDENTITY)],
    "orthogonal projection": lambda a: [Relation("=", _multiply(a, a), a), _make_symmetric(a)],
    "idempotent": lambda a: [Relation("=", _multiply(a, a), a)],
    "orthogonal": lambda a: [_make_orthonormal(a), Relation("usually square", a)],
    "skew symmetric": lambda a: [Relation("=", a.T, -a)],
    "symmetric": lambda a: [_make_symmetric(a)],
    "diagonal": lambda a: [Relation("diagonal", a)],
    "invertible": lambda a: [Relation("invertible", a)],
    "full column rank": lambda a: [Relation("invertible", _multiply(a.T, a))],
    "full row rank": lambda a: [Relation("invertible", _multiply(a, a.T))],
    "positive semidefinite": lambda a: [Relation(">=", a)],
    "positive definite": lambda a: [Relation(">", a)],
    "square": lambda a: [Relation("square", a)],
    "identity matrix": lambda a: [Relation("=", a, _IDENTITY)],
}
VECTOR_PROPERTIES: dict[str, Property] = {
    "unit vector": lambda v: [Relation("=", _multiply(v.T, v), make_number(1))],
    "vector of ones": lambda v: [Relation("=", v, Expression("ones"))],
    "nonzero": lambda v: [Relation("!=", v)],
    "positive": lambda v: [Relation(">", v)],
    "nonnegative": lambda v: [Relation(">=", v)],
}
_SYNONYMS = {
    r"semi definite": "semidefinite",
    r"(upper|lower) diagonal": "triangular",
    r"(block|off|anti|tri|bi) diagonal": "similar",
    r"orthogonal(?= (to|complement))": "perpendicular",
    r"\bpsd\b|nonnegative definite|covariance matrix": "positive semidefinite",
    r"\b(spd|pd)\b": "positive definite",
    r"nonsingular": "invertible",
    r"anti ?symmetric": "skew symmetric",
    r"projector": "projection",
    r"(?<!orthogonal )projection": "idempotent",
    r"(whose )?columns (are|form an) orthonormal": "orthonormal columns",
    r"orthonormal (?:basis |eigenvectors? |vectors? )columns": "orthonormal columns",
    r"(unitary|orthonormal)(?! (columns|rows|vectors?|eigenvectors?|basis))": "orthogonal",
    r"(linearly )?independent columns": "full column rank",
    r"\bunit (length|norm)( vectors?)?|\bnormali[sz]ed|(length|norm) one": "unit vector",
    r"\bunit(?= eigenvector)|\bunit vectors": "unit vector",
    r"(all )?ones (column )?vector|vector of (all )?(ones|1s)": "vector of ones",
}
_HEAD_END = re.compile(
    r"\b(of(?! ones)|onto|on|to|for|in|from|by|with|has|have|contain\w*|when|only|that|which|whose"
    r"|not|non|but|need|may|times|plus)\b|[<…]|, \w+(ed|ing)\b"
)
_POSSESSION = re.compile(
    r"(?:has|have|with|of|that has|whose)\s+(?:an? )?"
    r"(orthonormal (?:columns|rows)|full (?:column|row) rank|unit vector)"
)
_EIGENPAIR = re.compile(
    r"eigenvector of (?:the )?(?:\w+ ){0,2}(<\d+>),? (?:\w+ ){1,4}eigenvalue (<\d+>)"
)
_QUALIFIER = re.compile(r"\b(or|nearly|almost|approximately|roughly|neither|never|no|rarely)\b")
# After a property, these show that it is not one of the subject: "orthogonal eigenvectors".
_OTHER_NOUN = r"(eigen\w+|columns|rows|entries|elements|root|part|factor|inverse|basis)"
# Words that restrict a symbol in a way that is not modelled.
_CONDITION = re.compile(
    r"\b(centered|standardi[sz]ed|whitened|normal|commut\w*|nilpotent|stochastic|permutation"
    r"|rotation|reflection|involut\w*|singular|rank (one|1|two)|deficient|eigen\w+|orthogonal"
    r"|orthonormal|perpendicular|parallel|uncorrelated|mean|average|sums?|solution|solves"
    r"|minimi[sz]\w+|maximi[sz]\w+|optim\w+|estimat\w+|residuals?|fitted|onto|span\w*|null|kernel"
    r"|range|space|basis|inverse|pseudo\w*|transpose|root|factor|first|last|top|leading|largest"
    r"|smallest|hat|centering|gram|product|difference|negative|zero|equal\w*|same|similar|trace\w*"
    r"|norm|length|satisfies|multiple|probabilit\w+|idempotent|unit|gradient|hessian|scores?"
    r"|scatter|variance|complement|defined|obtained)\b"
)
# Adjectives that generic instances satisfy, or that matter only for entries.
_HARMLESS = re.compile(
    r"an?|real|arbitrary|fixed|given|known|unknown|constants?|general|rectangular|tall|wide|called|used"
    r"|data|design|feature|weight|input|(non)?random|triangular|small|large|independent|convex"
    r"|differentiable|matrices|vectors|scalars"
)


def _canonicalize_words(words: str) -> str:
    for pattern, replacement in _SYNONYMS.items():
        words = re.sub(pattern, replacement, words)
    return words


def _split_head(words: str) -> tuple[str, str]:
    """The words about the subject itself, and those after, as in "of a symmetric matrix"."""
    words = re.sub(r"(?:of|with|has) (?:size|shape|dimensions?|order|length) (?=\[)", "", words)
    match = _HEAD_END.search(words)
    return (words[: match.start()], words[match.start() :]) if match else (words, "")


def is_matrix(subject: Expression) -> bool:
    """By its letters: A and XᵀX + λI are matrices, while v and y − Xβ are not."""
    if subject.op == "symbol":
        return not get_letter(subject.label).islower()
    letters = map(get_letter, list_names(subject))
    return all(letter.isupper() or letter in SCALAR_LETTERS for letter in letters)


def read_shape(description: Description) -> PartialShape | None:
    if description.words.startswith("factorization"):
        return None
    head, _ = _split_head(_canonicalize_words(description.words))
    if marker := re.search(r"\[\d+\]", head):
        rows, cols = description.shapes[marker[0]]
        return (cols, rows) if "row vector" in head and cols == ONE else (rows, cols)
    if "matri" in head:
        return None, None
    if "vector" in head:
        return (ONE, None) if "row vector" in head else (None, ONE)
    return SCALAR if re.search(r"\b(scalars?|real numbers?|eigenvalue)\b", head) else None


def _list_factor_facts(product: Expression, words: str) -> list[Relation]:
    """The facts about the factors of an SVD, an eigendecomposition or a QR decomposition."""
    factors = [factor.args[0] if factor.op == "transpose" else factor for factor in product.args]
    if not all(factor.op in ("symbol", "matrix") and is_matrix(factor) for factor in factors):
        return []
    if (
        len(factors) == 2
        and re.search(r"\bqr\b", words)
        and product.args[0].label[:1] in tuple("Q𝐐")
    ):
        return [_make_orthonormal(factors[0])]
    if len(factors) != 3 or [f.op == "transpose" for f in product.args] != [False, False, True]:
        return []
    u, s, v = factors
    if u == v:
        is_spectral = re.search("eigen|spectral|diagonali", words)
        return [*MATRIX_PROPERTIES["orthogonal"](u), Relation("diagonal", s)] * bool(is_spectral)
    if not re.search("svd|singular", words):
        return []
    if re.search(r"\b(thin|reduced|compact|economy|truncated)", words):
        squares = [Relation("square", s)]
    elif re.search(r"\bfull (svd|singular)", words):
        squares = [Relation("square", u), Relation("square", v)]
    else:  # V is square both in the full SVD and in the thin SVD of a tall matrix.
        squares = [Relation("usually square", v)]
    return [
        *map(_make_orthonormal, (u, v)),
        Relation("diagonal", s),
        Relation("nonnegative", s),
        *squares,
    ]


def _read_vector_relations(
    description: Description, subject: Expression, words: str
) -> tuple[list[Relation], str]:
    """The facts that relate `subject` to other symbols, and the remaining words."""
    others = [other for other in description.subjects if other != subject]
    if match := re.match(r"(?:(?:is|are|be|an?|unit|vector) )*perpendicular to (<\d+>)", words):
        product = _multiply(subject.T, description.operands[match[1]])
        return [Relation("=", product)], re.sub(r"perpendicular to <\d+>", "", words)
    match = re.search(r"ortho(gonal|normal)", _split_head(description.words)[0])
    if match and others and not is_matrix(subject):
        products = (_multiply(subject.T, other) for other in others if other.label > subject.label)
        remainder = re.sub(r"ortho(gonal|normal)", "unit vector " * (match[1] == "normal"), words)
        return [Relation("=", product) for product in products], remainder
    if not others and (match := _EIGENPAIR.search(words)) and "not" not in words[: match.start()]:
        matrix, value = description.operands[match[1]], description.operands[match[2]]
        equation = Relation("=", _multiply(matrix, subject), _multiply(value, subject))
        return [equation, Relation("!=", subject)], words.replace(match[0], "")
    return [], words


def read_facts(description: Description, subject: Expression) -> tuple[list[Relation], str]:
    """The facts about `subject`, and a word that states a further condition, if there is one."""
    if description.words.startswith("factorization"):
        facts = _list_factor_facts(subject, description.words)
        matrix = description.operands.get("matrix")
        return facts + ([Relation("=", matrix, subject)] if facts and matrix else []), ""
    facts, words = _read_vector_relations(
        description, subject, _canonicalize_words(description.words)
    )
    head, rest = _split_head(words)
    if match := _POSSESSION.match(rest):
        head, rest = f"{head} {match[1]}", rest[match.end() :]
    if match := _QUALIFIER.search(head):
        return facts, match[0]
    properties = MATRIX_PROPERTIES if is_matrix(subject) else VECTOR_PROPERTIES
    for name, make_facts in properties.items():
        head, count = re.subn(
            rf"\b{name}\b(?! {_OTHER_NOUN if is_matrix(subject) else 'entries'})", "", head
        )
        facts += make_facts(subject) if count else []
    rest = re.split(r"\b(?:not|non)\b", rest)[0]
    if condition := _CONDITION.search(f"{head} {rest}"):
        return facts, condition[0]
    # An unknown adjective, as in "A is Toeplitz" or "a Householder matrix", is a condition too.
    match = re.match(r"(?:is|are|be) (?:([a-z]+)\W*$|an? (\w+) matrix)", words)
    adjective = (match[1] or match[2]) if match else ""
    return facts, adjective if adjective in head and not _HARMLESS.fullmatch(adjective) else ""
