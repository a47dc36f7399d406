"""Constructors for terms and claims. `A @ B` multiplies matrices; `c * A` scales one."""

from collections.abc import Iterable

from proofs.kernel import (
    ONE,
    Claim,
    Size,
    Term,
    above,
    beside,
    block_diagonal,
    count,
    descending,
    diagonal,
    equals,
    identity,
    inverse,
    number,
    orthonormal,
    trace,
    variable,
    zero,
)

__all__ = [
    "ONE",
    "OPAQUE_OPS",
    "Claim",
    "Size",
    "Term",
    "above",
    "absolute",
    "basis",
    "beside",
    "block_diagonal",
    "count",
    "descending",
    "diagonal",
    "eigenvectors",
    "equals",
    "extension",
    "find_terms",
    "identity",
    "inverse",
    "invertible",
    "largest",
    "list_size_atoms",
    "list_subterms",
    "named",
    "norm2",
    "null_vector",
    "number",
    "ones",
    "orthonormal",
    "pinv",
    "sign",
    "sizes",
    "sort",
    "sqrt",
    "trace",
    "variable",
    "zero",
]

# The operations that the normal form treats as uninterpreted symbols.
OPAQUE_OPS = (
    "variable",
    "inverse",
    "abs",
    "sign",
    "sort",
    "largest",
    "basis",
    "eigenvectors",
    "sqrt",
    "pinv",
    "extension",
    "null",
)


def sizes(names: str) -> tuple[Size, ...]:
    """One symbolic size for each name: `n, d = sizes("n d")`. Sizes add with `+`."""
    return tuple((name,) for name in names.split())


def ones(size: Size) -> Term:
    """A column of ones."""
    return Term("ones", shape=(size, ONE))


def named(name: str, term: Term) -> Term:
    """An abbreviation: it is printed as its name, and means its term."""
    return Term("named", (term,), name)


def norm2(term: Term) -> Term:
    """The squared Frobenius norm."""
    return trace(term.T @ term)


def invertible(term: Term) -> Claim:
    return equals(term @ inverse(term), identity(term.shape[0]))


# The witnesses. Nothing is known of one except what its axiom states.


def absolute(term: Term) -> Term:
    """|Λ|: the absolute values of a diagonal matrix. See the `sign` axiom."""
    return Term("abs", (term,))


def sign(term: Term) -> Term:
    """The signs of a diagonal matrix, with +1 for 0. See the `sign` axiom."""
    return Term("sign", (term,))


def sort(term: Term) -> Term:
    """The permutation that puts a diagonal in descending order. See the `sort` axiom."""
    return Term("sort", (term,))


def largest(term: Term) -> Term:
    """The largest entry of a non-negative diagonal matrix. See the `cut` axiom."""
    return Term("largest", (term,))


def basis(term: Term) -> Term:
    """Orthonormal columns whose span contains those of `term`. See the `qr` axiom."""
    return Term("basis", (term,))


def eigenvectors(term: Term) -> Term:
    """The orthonormal eigenvectors of a symmetric matrix. See the `spectral` axiom."""
    return Term("eigenvectors", (term,))


def sqrt(term: Term) -> Term:
    """The square root of a non-negative diagonal matrix. See the `root` axiom."""
    return Term("sqrt", (term,))


def pinv(term: Term) -> Term:
    """Λ⁺: the pseudoinverse of a diagonal matrix. See the `reciprocal` axiom."""
    return Term("pinv", (term,))


def extension(term: Term) -> Term:
    """`term`, with unit vectors in place of its zero columns. See the `extension` axiom."""
    return Term("extension", (term,))


def null_vector(term: Term) -> Term:
    """A unit vector in the null space of a k × (k + 1) matrix. See the `null` axiom."""
    return Term("null", (term,))


def list_subterms(claims: Iterable[Claim]) -> list[Term]:
    """The distinct subterms of some claims, innermost first."""
    visited: dict[Term, None] = {}

    def visit_terms(*terms: Term) -> None:
        for term in terms:
            if term not in visited:
                visit_terms(*term.args)
                visited[term] = None

    for claim in claims:
        visit_terms(claim.left, claim.right)
    return list(visited)


def list_size_atoms(terms: Iterable[Term]) -> list[str]:
    """The names of the symbolic sizes in the shapes of some terms."""
    return sorted({atom for term in terms for size in term.shape for atom in size} - {*ONE})


def find_terms(op: str, claims: Iterable[Claim]) -> list[Term]:
    """The subterms with the operation `op`, such as "variable" or "named"."""
    return [term for term in list_subterms(claims) if term.op == op]
