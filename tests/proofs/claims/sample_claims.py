"""Claims for `verify`, as name: (lhs, rhs, given)."""

from sympy import (
    BlockDiagMatrix,
    BlockMatrix,
    Identity,
    MatrixSymbol,
    OneMatrix,
    Rational,
    Symbol,
    Trace,
    ZeroMatrix,
    symbols,
)

p, q, r = symbols("p q r", integer=True, positive=True)
A, B, C, N, P, Q, R = (MatrixSymbol(name, q, q) for name in "ABCNPQR")
X, Y, G = MatrixSymbol("X", p, q), MatrixSymbol("Y", p, q), MatrixSymbol("G", q, p)
U, Z = MatrixSymbol("U", p, r), MatrixSymbol("Z", p, r)
V, W = MatrixSymbol("V", q, r), MatrixSymbol("W", q, r)
S, D = MatrixSymbol("S", r, r), MatrixSymbol("D", r, r)
u, v = MatrixSymbol("u", q, 1), MatrixSymbol("v", q, 1)
F = MatrixSymbol("F", 3, 3)
t, positive = Symbol("t", real=True), Symbol("s", positive=True)
Ip, Iq, Ir, e = Identity(p), Identity(q), Identity(r), OneMatrix(p, 1)


def compute_squared_norm(x):
    return Trace(x.T * x)


SVD = [(X, U * S * V.T), (U.T * U, Ir), (V.T * V, Ir), (S.T, S)]
ORTHONORMAL = [(W.T * W, Ir)]
ORTHOGONAL = [(Q.T * Q, Iq)]
IDEMPOTENT = [(P * P, P)]
PROJECTOR = [*IDEMPOTENT, (P.T, P)]
SYMMETRIC = [(A.T, A), (B.T, B)]
COMMUTING = [(A * B, B * A)]
PSEUDOINVERSE = [(X * G * X, X), (G * X * G, G), ((X * G).T, X * G), ((G * X).T, G * X)]
hat_matrix = X * (X.T * X).I * X.T
centering = Ip - e * e.T / p
schur_complement = D - W.T * A.I * V
householder = Iq - 2 * u * u.T
cayley = (Iq - A) * (Iq + A).I
stacked = BlockMatrix([[X], [Y]])

TRUE = {
    "cyclic trace": (Trace(A * B * C), Trace(B * C * A), []),
    "cube of a commuting sum": ((A + B) ** 3, A**3 + 3 * A**2 * B + 3 * A * B**2 + B**3, COMMUTING),
    "polarisation": (
        compute_squared_norm(X + Y) - compute_squared_norm(X - Y),
        4 * Trace(X.T * Y),
        [],
    ),
    "eigenvectors from an SVD": (X * X.T * U, U * S**2, SVD),
    "fourth powers from an SVD": (compute_squared_norm(X.T * X), Trace(S**4), SVD),
    "pseudoinverse from an SVD": (X * V * S.I * U.T * X, X, SVD),
    "best codes": (
        compute_squared_norm(X - Z * W.T),
        compute_squared_norm(X - X * W * W.T) + compute_squared_norm(X * W - Z),
        ORTHONORMAL,
    ),
    "rank of the complement": (Trace(Iq - W * W.T), q - r, ORTHONORMAL),
    "square orthonormal columns": (Q * Q.T, Iq, ORTHOGONAL),
    "inverse of a rotation": (Q.I, Q.T, ORTHOGONAL),
    "reflection": ((Iq - 2 * P).T * (Iq - 2 * P), Iq, PROJECTOR),
    "Householder": (householder.T * householder, Iq, [(u.T * u, 1)]),
    "Cayley": (cayley.T * cayley, Iq, [(A.T, -A)]),
    "Rayleigh quotient": (u.T * A * u, t, [(A * u, t * u), (u.T * u, 1)]),
    "symmetric against skew": (Trace(A * N), 0, [(A.T, A), (N.T, -N)]),
    "symmetric inside a trace": (Trace(A * C * B * N), Trace(A * N.T * B * C.T), SYMMETRIC),
    "centering is idempotent": (centering * centering, centering, []),
    "degrees of freedom": (Trace(centering), p - 1, []),
    "centred sums": (e.T * centering * X, ZeroMatrix(1, q), []),
    "hat matrix is symmetric": (hat_matrix.T, hat_matrix, []),
    "trace of the hat matrix": (Trace(hat_matrix), q, []),
    "normal equations": (X.T * (Y - hat_matrix * Y), 0, []),
    "ridge duality": ((X.T * X + t * Iq).I * X.T, X.T * (X * X.T + t * Ip).I, []),
    "resolvent": (A.I - B.I, B.I * (B - A) * A.I, []),
    "harmonic sum": ((A.I + B.I).I, A * (A + B).I * B, []),
    "inverses commute": (A.I * B, B * A.I, COMMUTING),
    "Hua": ((A + A * B.I * A).I, A.I - (A + B).I, []),
    "Woodbury": (
        (A + V * D * W.T).I,
        A.I - A.I * V * (D.I + W.T * A.I * V).I * W.T * A.I,
        [],
    ),
    "Sherman-Morrison": (
        (A + u * v.T).I,
        A.I - A.I * u * v.T * A.I / (1 + Trace(v.T * A.I * u)),
        [],
    ),
    "traces of two resolvents": (Trace((Ip + X * G).I) - Trace((Iq + G * X).I), p - q, []),
    "nilpotent series": ((Iq - N).I, Iq + N + N**2, [(N**3, 0)]),
    "Penrose": (X.T * X * G, X.T, PSEUDOINVERSE),
    "stacked Gram": (stacked.T * stacked, X.T * X + Y.T * Y, []),
    "block identity": (BlockDiagMatrix(Ir, Ip), Identity(p + r), []),
    "block inverse": (
        BlockMatrix([[A, V], [W.T, D]]).I,
        BlockMatrix(
            [
                [A.I + A.I * V * schur_complement.I * W.T * A.I, -A.I * V * schur_complement.I],
                [-schur_complement.I * W.T * A.I, schur_complement.I],
            ]
        ),
        [],
    ),
    "a fixed size": (Trace(F + Identity(3)), Trace(F) + 3, []),
    "a positive factor cancels": (A, B, [(positive * A, positive * B)]),
    "halves": (Rational(1, 2) * (A + A.T), A, [(A.T, A)]),
}

FALSE = {
    "commuting": (A * B, B * A, []),
    "true up to 2 × 2": (Trace(A**2 * B**2 * A * B), Trace(A**2 * B * A * B**2), []),
    "true for 1 × 1": (Trace(A * B), Trace(A) * Trace(B), []),
    "orthonormal rows": (W * W.T, Iq, ORTHONORMAL),
    "unsquared values": (compute_squared_norm(X), Trace(S), SVD),
    "an SVD spans everything": (U * U.T, Ip, SVD),
    "product of symmetric matrices": ((A * B).T, A * B, SYMMETRIC),
    "oblique projector": (P.T, P, IDEMPOTENT),
    "product of projectors": (P * R * P * R, P * R, [*PROJECTOR, (R * R, R), (R.T, R)]),
    "symmetric rotation": (Q.T, Q, ORTHOGONAL),
    "square roots of I": (A, Iq, [(A * A, Iq)]),
    "nilpotent is zero": (N, 0, [(N * N, 0)]),
    "zero divisors commute": (B * A, 0, [(A * B, 0)]),
    "cancelling a matrix": (B, C, [(A * B, A * C)]),
    "cancelling a scalar": (A, B, [(t * A, t * B)]),
    "commuting with a transpose": (A * B.T, B.T * A, COMMUTING),
    "a left inverse is a right inverse": (X * G, Ip, [(G * X, Iq)]),
    "normal is symmetric": (A.T, A, [(A * A.T, A.T * A)]),
    "eigenvector of the transpose": (A.T * u, t * u, [(A * u, t * u)]),
    "inverse of a sum": ((A + B).I, A.I + B.I, []),
    "Woodbury with a sign error": (
        (A + V * D * W.T).I,
        A.I + A.I * V * (D.I + W.T * A.I * V).I * W.T * A.I,
        [],
    ),
    "hat matrix is I": (hat_matrix, Ip, []),
    "degrees of freedom off by one": (Trace(centering), p, []),
    "pseudoinverse inverts": (G * X, Iq, PSEUDOINVERSE),
    "centered orthonormal columns span": (U * U.T, centering, [(U.T * U, Ir), (e.T * U, 0)]),
    "centred means zero": (X, 0, [(e.T * X, 0)]),
    "a fixed size": (F.T, F, []),
    "no symbols": (1, 2, []),
}
