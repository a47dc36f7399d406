"""The axioms: every statement that the kernel accepts without proof.

Where a textbook says "there is a D", an axiom names it as a function of the data, sign(Λ). So a
witness cannot clash with a variable or be reused for other data, and it can be computed.
"""

from types import MappingProxyType
from typing import NamedTuple

from proofs.kernel.terms import (
    ONE,
    Claim,
    Term,
    block_diagonal,
    count,
    descending,
    diagonal,
    equals,
    identity,
    inverse,
    orthonormal,
    variable,
)


class Axiom(NamedTuple):
    summary: str
    hypotheses: tuple[Claim, ...]
    statement: tuple[Claim, ...]


n, d, k, j = ("n",), ("d",), ("k",), ("j",)
A, B, Lambda = variable("A", n, n), variable("B", n, n), variable("Lambda", n, n)
L, R = variable("L", k, d), variable("R", d, k)
S1, S2 = variable("S1", k, k), variable("S2", j, j)
S = block_diagonal(S1, S2)
abs_Lambda, D, P = Term("abs", (Lambda,)), Term("sign", (Lambda,)), Term("sort", (Lambda,))
tau, Q = Term("largest", (S2,)), Term("basis", (R,))
V, root, G = Term("eigenvectors", (A,)), Term("sqrt", (Lambda,)), Term("pinv", (Lambda,))
M, a, b = variable("M", k, k + ONE), variable("a"), variable("b")
T = block_diagonal(block_diagonal(S1, a), S2)
U, z = Term("extension", (R,)), Term("null", (M,))

AXIOMS = MappingProxyType(
    {
        "diagonal": Axiom(
            "A diagonal square matrix is symmetric.",
            (diagonal(Lambda),),
            (equals(Lambda.T, Lambda),),
        ),
        "sign": Axiom(
            "A number is its absolute value times a sign, +1 or −1. The sign of 0 is +1.",
            (diagonal(Lambda),),
            (
                equals(abs_Lambda @ D, Lambda),
                equals(D.T, D),
                orthonormal(D),
                abs_Lambda >= 0,
                diagonal(abs_Lambda),
            ),
        ),
        "sort": Axiom(
            "A permutation puts the entries of a diagonal matrix in descending order.",
            (diagonal(Lambda),),
            (orthonormal(P), diagonal(P.T @ Lambda @ P), descending(P.T @ Lambda @ P)),
        ),
        "cut": Axiom(
            "Split a descending list of non-negative numbers in two. The largest of the second "
            "part (0 if it is empty) separates the parts, and its square their squares.",
            (diagonal(S), descending(S), S >= 0),
            (tau * tau * identity(k) <= S1 @ S1, tau * tau * identity(j) >= S2 @ S2),
        ),
        "order": Axiom(
            "In a descending list, a number is at most those before it and at least those after.",
            (diagonal(T), descending(T)),
            (a * identity(k) <= S1, a * identity(j) >= S2),
        ),
        "qr": Axiom(
            "Any k vectors in d ≥ k dimensions lie in the span of k orthonormal ones.",
            (count(d) >= count(k),),
            (orthonormal(Q), equals(Q @ Q.T @ R, R)),
        ),
        "inverse": Axiom(
            "A one-sided inverse of a square matrix is two-sided.",
            (equals(A @ B, identity(n)),),
            (equals(B @ A, identity(n)),),
        ),
        "definite": Axiom(
            "A positive definite matrix, or a positive number, has an inverse.",
            (A > 0,),
            (equals(inverse(A) @ A, identity(n)),),
        ),
        "independent": Axiom(
            "Independent columns, those with a left inverse, have a positive definite Gram matrix.",
            (equals(L @ R, identity(k)),),
            (R.T @ R > 0,),
        ),
        "spectral": Axiom(
            "The spectral theorem: a symmetric matrix has an orthonormal basis of eigenvectors, "
            "here in descending order of their eigenvalues.",
            (equals(A.T, A),),
            (orthonormal(V), diagonal(V.T @ A @ V), descending(V.T @ A @ V)),
        ),
        "root": Axiom(
            "Non-negative numbers have non-negative square roots, in the same order.",
            (diagonal(Lambda), descending(Lambda), Lambda >= 0),
            (equals(root @ root, Lambda), diagonal(root), descending(root), root >= 0),
        ),
        "reciprocal": Axiom(
            "Each nonzero entry of a diagonal matrix has a reciprocal. A zero entry stays zero.",
            (diagonal(Lambda),),
            (
                equals(G.T, G),
                equals(Lambda @ G, G @ Lambda),
                equals(Lambda @ G @ Lambda, Lambda),
                diagonal(G @ Lambda),
            ),
        ),
        "extension": Axiom(
            "Orthonormal vectors extend to an orthonormal basis: if k ≤ d orthogonal columns each "
            "have length 1 or 0, the zero ones can be replaced so that all are orthonormal.",
            (count(d) >= count(k), diagonal(R.T @ R), equals(R @ (R.T @ R), R)),
            (orthonormal(U), equals(U @ (R.T @ R), R)),
        ),
        "norm": Axiom(
            "A real vector of length 0 is zero.",
            (equals(R.T @ R, 0),),
            (equals(R, 0),),
        ),
        "null": Axiom(
            "Any k homogeneous linear equations in k + 1 unknowns have a solution of length 1.",
            (),
            (equals(M @ z, 0), orthonormal(z)),
        ),
        "monotone": Axiom(
            "The square root is increasing: if a² ≤ b² and b is not negative, then a ≤ b.",
            (b >= 0, b * b >= a * a),
            (b >= a,),
        ),
    }
)
