"""From LaTeX to tokens: expands macros, drops spacing, and gives each symbol one spelling."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from proofs.claims.expressions import UnsupportedError

# Bounds the work of parsing one formula, and ends the expansion of a recursive macro.
MAX_TOKEN_COUNT = 20_000


class Token(NamedTuple):
    """`start` and `end` are offsets in the formula. An expansion has those of its macro."""

    text: str
    start: int
    end: int


class Macro(NamedTuple):
    parameter_count: int
    body: str
    default: str | None = None  # The value of an optional first parameter.


_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega"
)
_SPELLINGS = {
    "=": r"\equiv ≡",
    ":=": r"\coloneqq \triangleq \doteq \defeq ≔ ≜",
    "=:": r"\eqqcolon",
    "<=": r"\le \leq \leqslant \preceq \preccurlyeq ≤ ⪯",
    ">=": r"\ge \geq \geqslant \succeq \succcurlyeq ≥ ⪰",
    "<": r"\lt \prec ≺",
    ">": r"\gt \succ ≻",
    "!=": r"\ne \neq ≠",
    "⇒": r"\implies \Rightarrow \Longrightarrow \iff \Leftrightarrow \Longleftrightarrow "
    r"\therefore ⟹ ⇔",
    "‖": r"\| \Vert \lVert \rVert ||",
    "|": r"\vert \lvert \rvert",
    "⟨": r"\langle",
    "⟩": r"\rangle",
    "[": r"\lbrack",
    "]": r"\rbrack",
    "-": "− –",
    "·": r"\cdot \cdotp ⋅",
    "*": r"\ast \star",
    "×": r"\times",
    "⊗": r"\otimes",
    "⊙": r"\odot \circ",
    "∈": r"\in",
    "∑": r"\sum",
    "∇": r"\nabla",
    "∂": r"\partial",
    "⊤": r"\top \intercal",
    "'": r"\prime ′",
    "…": r"\dots \ldots \cdots \vdots \ddots \dotsc \dotsb ... ⋯",
    "ℓ": r"\ell",
    "ε": r"\varepsilon ϵ",
    "φ": r"\varphi",
    "det": r"\det Det",
    "tr": r"\tr \Tr \trace Tr trace Trace",
    "diag": r"\diag Diag",
    "\\\\": r"\cr \newline",
    r"\quad": r"\qquad",
    r"\frac": r"\dfrac \tfrac \cfrac",
    r"\mathbf": r"\boldsymbol \bm \pmb \bold \bf \mathbfit \symbf",
    r"\mathbb": r"\Bbb \mathbbm \mathds",
    r"\hat": r"\widehat",
    r"\tilde": r"\widetilde",
    r"\bar": r"\overline",
}
_CANONICAL = {alias: text for text, aliases in _SPELLINGS.items() for alias in aliases.split()} | {
    "\\" + spelling: unicodedata.lookup(f"GREEK {case} LETTER {name.replace('mbd', 'md')}")
    for name in _GREEK.split()
    for case, spelling in (("SMALL", name), ("CAPITAL", name.title()))
}
_IGNORED = re.compile(
    r"\\(?:[,;:! >\n]|left|right|middle|[bB]igg?[lrm]?|(?:display|text|script)style|(?:no)?limits"
    r"|nonumber|notag|space|thinspace|enspace|rm|it|sf|hline|qedhere|mathrm|mathit|mathsf|mathop)|~"
)
_DEFAULT_MACROS = {
    name: Macro(parameter_count, body)
    for names, parameter_count, body in [
        (r"\tag \label \hspace \vspace \phantom \color", 1, ""),
        (r"\boxed \bbox \underbrace \overbrace \underline \ensuremath \smash \mathrel", 1, "#1"),
        (r"\textcolor \overset \underset \stackrel", 2, "#2"),
        (r"\norm", 1, r"\|#1\|"),
        (r"\abs", 1, "|#1|"),
        (r"\R ℝ", 0, r"\mathbb{R}"),
        ("ᵀ", 0, "^T"),
        ("²", 0, "^2"),
        ("³", 0, "^3"),
        ("⁻¹", 0, "^{-1}"),
        ("𝟏", 0, r"\mathbf{1}"),
    ]
    for name in names.split()
}
_BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_PATTERN = re.compile(
    r"(?P<blank>(?<!\\)%[^\n]*|\\(?:left|right)\s*\.|(?<=\d)(?:,|\{,\})(?=\d{3}(?!\d)))"
    r"|\\(?P<boundary>begin|end)\s*\{(?P<environment>[A-Za-z]+)\*?\}"
    r"|(?P<definition>\\(?:overset|stackrel)\s*\{[^=]{0,20}?(?:def|!|set)[^=]{0,9}\}\s*(?:\{=\}|=))"
    r"|\\(?:operatorname\*?|math(?:rm|sf|it)|text(?:rm|sf|it|normal)?|mbox)\s*"
    r"\{(?!(?:and|or|if|for|so|where|with|since|then|because|hence|thus|i\.?e)\})"
    r"(?P<word>[A-Za-z]+)\}"
    r"|\\textbf\s*\{(?P<bold>[A-Za-z1])\}"
    rf"|\\(?:text[a-z]*|mbox|intertext)\s*(?P<text>{_BRACED})"
    r"|\{\s*(?P<delimiter>[()\[\]|]|\\\||\\[lr]?Vert)\s*\}"
    r"|(?P<command>\\\\|\\bbox|\\tag\b)\*?(?:\[[^\]]*(?:\d\s*(?:pt|ex|em|mm|px|cm)|yellow)[^\]]*\])?"
    r"|\\[A-Za-z]+|\\.|:=|=:|<=|>=|\|\||\.\.\.|⁻¹|#\d"
    r"|(?<![A-Za-z^_])(?:RSS|SS[ERT]|[TE]SS|R?MSE|[Vv]ar|[Cc]ov|[Tt]r|det|diag|log|exp|min|max|sin|cos"
    r"|[A-Za-z][a-z]{3,})(?![A-Za-z])"
    r"|\S[\u0300-\u036f\u20d7]*",
    re.DOTALL,
)


def _scan_tokens(source: str) -> Iterator[Token]:
    for match in _PATTERN.finditer(source):
        text = match["word"] or match["delimiter"] or match["command"] or match[0]
        if match["boundary"]:
            text = f"\\{match['boundary']}{{{match['environment']}}}"
        elif match["definition"]:
            text = ":="
        elif match["text"]:
            text = "\\text" + match["text"] if match["text"][1:-1].strip() else "~"
        elif match["bold"]:
            yield Token(r"\mathbf", *match.span())
            text = match["bold"]
        elif match["blank"]:
            continue
        yield Token(text, *match.span())


def _pop_argument(stack: list[Token], opening: str = "{", closing: str = "}") -> list[Token]:
    """Remove one token or one group from the reversed token list `stack`."""
    argument: list[Token] = []
    depth = 0
    while stack:
        argument.append(stack.pop())
        depth += (argument[-1].text == opening) - (argument[-1].text == closing)
        if depth <= 0:
            return argument[1:-1] if argument[0].text == opening else argument
    raise UnsupportedError("a macro with a missing or unclosed argument")


def _expand_macro(token: Token, macro: Macro, stack: list[Token]) -> list[Token]:
    arguments = []
    if macro.default is not None:
        is_given = bool(stack) and stack[-1].text == "["
        default = [token._replace(text=part.text) for part in _scan_tokens(macro.default)]
        arguments.append(_pop_argument(stack, "[", "]") if is_given else default)
    while len(arguments) < macro.parameter_count:
        arguments.append(_pop_argument(stack))
    if token.text.endswith("brace") and stack and stack[-1].text in ("_", "^"):
        stack.pop()
        _pop_argument(stack)
    values = {f"#{index}": argument for index, argument in enumerate(arguments, 1)}
    return [
        result
        for part in _scan_tokens(macro.body)
        for result in values.get(part.text, [token._replace(text=part.text)])
    ]


def tokenize_latex(source: str, macros: Mapping[str, Macro] | None = None) -> list[Token]:
    """The tokens of a formula, after expanding `macros`."""
    macros = _DEFAULT_MACROS | dict(macros or {})
    stack = list(_scan_tokens(source[: 10 * MAX_TOKEN_COUNT]))[::-1]
    token_count = len(stack)
    tokens = []
    while stack:
        if token_count > MAX_TOKEN_COUNT or len(source) > 10 * MAX_TOKEN_COUNT:
            raise UnsupportedError(f"a formula that expands to over {MAX_TOKEN_COUNT} tokens")
        token = stack.pop()
        if token.text in macros:
            expansion = _expand_macro(token, macros[token.text], stack)
            token_count += len(expansion) + 1
            stack += reversed(expansion)
        elif not _IGNORED.fullmatch(token.text):
            tokens.append(token._replace(text=_CANONICAL.get(token.text, token.text)))
    return tokens
