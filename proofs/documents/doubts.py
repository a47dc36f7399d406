"""Finds the conditions that were not understood, which make a counterexample inconclusive."""

import re
from collections.abc import Sequence

from proofs.claims.expressions import Relation, has_op, list_names
from proofs.claims.indices import get_stem
from proofs.documents.scope import Scope
from proofs.documents.sentences import PLACEHOLDER, Sentence
from proofs.documents.statements import Role, Statement
from proofs.documents.steps import Step

# Words by which prose justifies a step without naming a symbol.
_CONDITION = re.compile(
    r"\b(cent(e?red)|zero.mean|mean.zero|sums? to|commut\w+|uncorrelated|vanish\w*|orthonormal\w*"
    r"|(orthogonal\w*|perpendicular)(?!\w*:)|normal equations?|constraint|optimality|hypothesis"
    r"|assumption|eigenvectors?|lemma|standardi[sz]ed|whitened|unbiased)\b",
    re.IGNORECASE,
)
# A justification by reference, whose target is not resolved.
_REFERENCE = re.compile(
    r"\\(eq|c|auto)?ref\b|\{(eq|ref|prf:ref)\}|\\(overset|stackrel)\s*\{(\\text\{)?\([\w.*]+\)"
    r"|\b(by|from|us(e[sd]?|ing)|via|per|see|substitut\w+|appl(y|ying|ied)|plug\w*( in)?|combining"
    r"|into|because of|due to|according to)[ ~}]*(the )?"
    r"((theorem|thm|proposition|corollary|part|exercise|problem|question|eq(uation|n)?)s?\b"
    r"[. ~]*(\d|\(\w|[a-h]\b)|\((\d[\w.]*|[a-h]|[iv]+|\*+)\)|\d+(?=\})"
    r"|(previous|preceding|earlier) (part|result|exercise|problem|question))",
    re.IGNORECASE,
)
_LASTING = re.compile(r"(?i)\b(assum|suppos|throughout|data (is|are|ha[sv]))")
_RESTATING = re.compile(rf"(i\.e\.|that is|meaning|means),? (that )?{PLACEHOLDER}")
_MOMENT = re.compile(r"(\\mathbb\W*)?(E|Var|Cov)\b")


def _find_reference(text: str) -> str:
    return "it cites a result by a reference, which is not resolved" * bool(_REFERENCE.search(text))


class ProseDoubts:
    """Tracks conditions such as "the data is centered", for one sentence, the next, or good."""

    def __init__(self) -> None:
        self.lasting = ""
        self._previous = ""

    def find_doubt(
        self, sentence: Sentence, statements: Sequence[Statement], has_facts: bool
    ) -> str:
        """The doubt about the steps of `sentence`. With `has_facts`, its words were understood."""
        sources = " ".join(formula.source for formula in sentence.formulas)
        comments = " ".join(re.findall(r"\\text\{[^}]*", sources))
        is_stated = has_facts or any(s.signs and s.role != Role.ASSERTED for s in statements)
        is_stated |= bool(_RESTATING.search(sentence.text))
        match = None if is_stated else _CONDITION.search(f"{sentence.text} {comments}")
        doubt = f'"{match[0]}" was not understood' if match else ""
        if "=" in comments or re.search(r"brace\{.*\}_\{[^}]*=\s*[0I1]", sources):
            doubt = "a condition in an annotation was not read"
        elif doubt and _LASTING.search(sentence.text):
            self.lasting = doubt
        doubt = doubt or _find_reference(sentence.text)
        result = doubt or self._previous or self.lasting
        self._previous = "" if any(s.signs for s in statements) else doubt
        return result


def list_doubtful_names(step: Step, scope: Scope) -> list[str]:
    """The symbols that an unsupported step may define or restrict."""
    role, names = step.statement.role, step.left.list_names()
    if step.earlier or (step.right.tree and step.left.tree and has_op(step.left.tree, "gradient")):
        return []
    if symbol := step.statement.get_symbol():
        # β = (β_1, …, β_p) only names the entries.
        others = [name for name in step.right.list_names() if "_" in name]
        is_listing = "…" in step.right.texts and {get_stem(n) for n in others} == {get_stem(symbol)}
        is_claim = role == Role.ASSERTED and scope.get_definition(symbol)
        return [] if is_listing or is_claim else [symbol]
    # Generic instances have full rank, so only a low rank is a restriction.
    is_general_rank = "rank" in step.left.texts and step.sign != "<" and step.right.texts != ("1",)
    if not step.is_lone or is_general_rank or _MOMENT.match(" ".join(step.left.texts)):
        return []
    is_inline = not step.statement.formula.is_display
    return names if role != Role.ASSERTED or is_inline or not step.right.list_names() else []


def list_undefined_names(step: Step, scope: Scope, is_strict: bool) -> list[str]:
    """The symbols that the right side introduces, although no equation says what they are."""
    known = {*step.list_earlier_names(), *scope.list_constrained_names(), *scope.list_size_names()}
    known |= scope.described_names | scope.used_names if is_strict else set()
    for name in step.list_earlier_names():
        function = scope.functions.get(name)
        known.update(list_names(function.body) if function else ())
    stems = {get_stem(name) for name in known}
    names = step.right.list_names()
    return [n for n in names if n not in known and not ("_" in n and get_stem(n) in stems)]


def _find_substituted_name(step: Step, scope: Scope) -> str:
    """An undefined symbol, if the step only replaces such symbols by expressions or numbers."""
    left, right = (" ".join(side.texts) for side in (step.left, step.right))
    kept_names = {*step.right.list_names(), *scope.list_size_names()}
    names = [
        n for n in step.left.list_names() if n not in kept_names and not scope.get_definition(n)
    ]
    parts = re.split(rf"(?<![_^] )(?<!\S)(?:{'|'.join(map(re.escape, names))})(?!\S)(?! _)", left)
    # The bounds limit the backtracking of the pattern.
    if not names or not 1 < len(parts) < 5 or len(right) > 400:
        return ""
    return names[0] if re.fullmatch(r"(?:\d|\S+ .+?)".join(map(re.escape, parts)), right) else ""


def find_step_doubt(step: Step, relation: Relation, scope: Scope, is_strict: bool) -> str:
    formula = step.statement.formula
    # A reference within a display applies up to the line of the next relation sign.
    end = next((line - formula.line for line in step.statement.lines if line > step.line), None)
    if doubt := _find_reference(
        " ".join(formula.source.split("\n")[step.line - formula.line : end])
    ):
        return doubt
    decimals = [n.label.partition(".")[2] for n in relation.walk() if n.op == "number"]
    if any(len(digits) > bool(list_names(relation)) for digits in decimals):
        return "its decimals may be rounded"
    names = list_undefined_names(step, scope, is_strict)
    if names and not (step.is_lone and is_strict) and not has_op(relation, "gradient", "summation"):
        return f"{names[0]} appears here without a definition"
    if not (step.is_lone and is_strict) and (name := _find_substituted_name(step, scope)):
        return f"it substitutes a value for {name}, which has no definition"
    free_names = [name for name in step.left.list_names() if not scope.get_definition(name)]
    is_computation = (
        not step.right.list_names() and len(set(filter(str.isdigit, step.right.texts))) > 1
    )
    if free_names and is_computation and not is_strict:
        return f"it uses a value of {free_names[0]} that was not stated"
    first = step.earlier[0].tree if step.earlier else step.left.tree
    if step.is_last and (
        first is None or (first.op == "call" and first.label not in scope.functions)
    ):
        return "it may equate two values of the chain's first side, which was not understood"
    return ""
