"""Decides a typed problem: by counterexample, by kernel proof, or by exact tests."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Literal

from proofs.claims.budget import Budget, BudgetExhaustedError
from proofs.claims.exact import Instance
from proofs.claims.expressions import Problem, Relation, has_op, list_names
from proofs.claims.instances import generate_instances
from proofs.claims.proving import KernelProof, search_proof
from proofs.claims.sizes import is_inferred
from proofs.claims.surds import UndefinedError

_MIN_TEST_COUNT = 6
PARTIAL_OPS = ("inverse", "sqrt", "basis")
# Instances without a value for the claim, after which its inverses are taken to exist nowhere.
_MAX_UNDEFINED_COUNT = 40


@dataclass(frozen=True)
class Effort:
    """The steps for the instances, the steps for the proof, and the number of tests.

    With `is_minimal`, the hypotheses are known to be consistent, and those that cannot affect the
    claim are omitted.
    """

    instance_step_count: int
    proof_step_count: int
    test_count: int
    is_minimal: bool = False


@dataclass(frozen=True)
class Judgement:
    status: Literal["proved", "tested", "refuted", "unknown"]
    problem: Problem  # With the hypotheses that were considered.
    proof: KernelProof | None = None
    instance: Instance | None = None  # The counterexample, if refuted.
    message: str = ""
    is_generic_failure: bool = False  # The first instance refutes it, and has no zero matrix.


def _has_unit_size(problem: Problem, instance: Instance) -> bool:
    """Whether a symbolic size of some symbol is 1, where every vector has an inverse."""
    sizes = (size for symbol in problem.list_nodes("symbol") for size in symbol.shape)
    return any(len(s.terms) == 1 and s.evaluate(instance.sizes) == 1 for s in sizes)


def _is_generic(problem: Problem, instance: Instance) -> bool:
    """No symbolic size is 1, and no symbol with two different declared sizes is square."""
    for rows, cols in (symbol.shape for symbol in problem.list_nodes("symbol")):
        is_declared = not any(map(is_inferred, rows.names + cols.names))
        if is_declared and rows != cols and not (rows - cols).evaluate(instance.sizes):
            return False
    return not _has_unit_size(problem, instance)


def _is_nondegenerate(instance: Instance) -> bool:
    """No matrix or vector that was drawn or solved for is zero."""
    return all(value.size == 1 or any(value.flat) for value in instance.values.values())


class _Tester:
    """Evaluates the claim on successive instances of the hypotheses."""

    def __init__(
        self, problem: Problem, step_count: int, is_admissible: Callable[[Instance], bool]
    ) -> None:
        self.passed: list[Instance] = []
        self.counterexample: Instance | None = None
        self.undefined: list[Instance] = []
        self._problem = problem
        self._results = self._generate_results(step_count, is_admissible)

    def _generate_results(
        self, step_count: int, is_admissible: Callable[[Instance], bool]
    ) -> Iterator[None]:
        claim = self._problem.claim
        try:
            for instance in filter(
                is_admissible, generate_instances(self._problem, Budget(step_count))
            ):
                try:
                    if claim and not instance.satisfies(claim):
                        self.counterexample = instance
                        return
                    self.passed.append(instance)
                    yield
                except UndefinedError:
                    self.undefined.append(instance)
                    if len(self.undefined) > _MAX_UNDEFINED_COUNT + len(self.passed):
                        return
        except BudgetExhaustedError:
            return

    def run_tests(self, pass_count: int) -> None:
        list(islice(self._results, max(0, pass_count - len(self.passed))))

    def find_witness(self) -> bool:
        """Whether the claim has a value at sizes as general as the hypotheses allow.

        An inverse that exists only if two declared sizes coincide does not count.
        """
        for _ in range(_MAX_UNDEFINED_COUNT):
            if any(_is_generic(self._problem, instance) for instance in self.passed):
                return True
            self.run_tests(len(self.passed) + 1)
        return bool(self.passed) and not any(_is_generic(self._problem, i) for i in self.undefined)


def _omit_unused_definitions(problem: Problem, kept_ops: tuple[str, ...] = ()) -> Problem:
    """Omit the definitions of symbols that occur nowhere else, unless they use `kept_ops`."""
    relations = [*problem.hypotheses, *filter(None, [problem.claim])]
    counts = Counter(name for relation in relations for name in list_names(relation))
    kept = []
    for hypothesis in reversed(problem.hypotheses):
        name, _ = hypothesis.get_definition() or ("", None)
        if counts[name] == 1 and not has_op(hypothesis, *kept_ops):
            counts.subtract(list_names(hypothesis))
        else:
            kept.append(hypothesis)
    return Problem(problem.claim, tuple(reversed(kept)))


def _omit_unconnected(problem: Problem, claim: Relation) -> Problem:
    """Omit the hypotheses on symbols that no chain of hypotheses connects to the claim."""
    names = {hypothesis: set(list_names(hypothesis)) for hypothesis in problem.hypotheses}
    reached = set(list_names(claim)) or set().union(*names.values())
    while pending := [group for group in names.values() if group & reached and group - reached]:
        reached.update(*pending)
    return Problem(claim, tuple(h for h in problem.hypotheses if names[h] <= reached))


def _minimize_problem(
    problem: Problem, claim: Relation, effort: Effort
) -> tuple[Problem, KernelProof | None]:
    """The hypotheses that matter, and a proof if one is found at little cost."""
    # A partial operation restricts its operands, and a counterexample must respect that.
    problem = _omit_unused_definitions(_omit_unconnected(problem, claim), PARTIAL_OPS)
    if not has_op(claim, *PARTIAL_OPS):  # Otherwise, any hypothesis could leave it undefined.
        for hypotheses in ((), _omit_unused_definitions(problem).hypotheses):
            if proof := search_proof(Problem(claim, hypotheses), effort.proof_step_count // 10):
                return Problem(claim, tuple(proof.hypotheses)), proof
    return problem, None


def judge_problem(
    problem: Problem, effort: Effort, is_admissible: Callable[[Instance], bool] = lambda _: True
) -> Judgement:
    """The status of the claim. "proved" and "tested" need an instance on which it has a value."""
    proof = None
    # A false equation fails on almost every instance, but a false inequality only on some.
    test_factor = 1 if problem.claim and problem.claim.op == "=" else 4
    if effort.is_minimal and problem.claim:
        problem, proof = _minimize_problem(problem, problem.claim, effort)
    tester = _Tester(problem, effort.instance_step_count, is_admissible)
    # Most false claims fail on the first instances, while a search for their proof may not end.
    tester.run_tests(1 if proof else 2)
    has_witness = tester.find_witness()
    if not tester.counterexample and has_witness:
        relevant = _omit_unused_definitions(problem) if effort.is_minimal else problem
        if proof := proof or search_proof(relevant, effort.proof_step_count):
            return Judgement("proved", problem, proof)
        tester.run_tests(effort.test_count * test_factor)
    if tester.counterexample:
        instance = tester.counterexample
        is_generic = not tester.passed and _is_nondegenerate(instance)
        return Judgement("refuted", problem, instance=instance, is_generic_failure=is_generic)
    if not has_witness:
        message = (
            "an inverse, a root or an index has no value on any general instance"
            if tester.undefined
            else "no exact instance of the assumptions was found; they may contradict each other"
        )
        return Judgement("unknown", problem, message=message)
    if problem.claim and problem.claim.op == "!=":
        return Judgement("unknown", problem, message="random instances cannot show ≠")
    is_closed = not tester.passed[0].values and not tester.passed[0].sizes
    if is_closed or sum(map(_is_nondegenerate, tester.passed)) >= _MIN_TEST_COUNT * test_factor:
        return Judgement("tested", problem)
    return Judgement(
        "unknown", problem, message="no proof, and too few exact instances, within the step budget"
    )


def find_equal_sizes(
    problem: Problem, effort: Effort, allows_zero: bool
) -> set[tuple[str, str]] | None:
    """The pairs of declared size names that are equal in every instance of the hypotheses found.

    None if they have no exact instance in which no symbolic size is 1.
    """
    tester = _Tester(
        problem,
        effort.instance_step_count,
        lambda i: (allows_zero or _is_nondegenerate(i)) and not _has_unit_size(problem, i),
    )
    tester.run_tests(1)
    if not tester.passed:
        return None
    pairs = set(combinations(sorted(filter(str.isalpha, tester.passed[0].sizes)), 2))
    for index in range(effort.test_count):
        tester.run_tests(index + 1)
        sizes = tester.passed[-1].sizes
        if not (pairs := {(a, b) for a, b in pairs if sizes[a] == sizes[b]}):
            break
    # A search that exhausts its budget may have succeeded only at the smallest sizes, all 2.
    return pairs if len(tester.passed) > 2 else set()
