"""Splits the text of a document into headings, `given` comments and sentences with formulas."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from proofs.claims.tokens import Macro
from proofs.documents.files import Part, blank_text

PLACEHOLDER = "\ufffc"  # Stands for a formula in the text of a sentence.


@dataclass(frozen=True)
class Formula:
    source: str
    line: int
    cell: int | None
    macros: Mapping[str, Macro]
    is_display: bool = False
    is_closed: bool = True

    def get_line(self, offset: int) -> int:
        return self.line + self.source.count("\n", 0, offset)


class Heading(NamedTuple):
    level: int
    starts_problem: bool  # An exercise, whose symbols are its own.


class Sentence(NamedTuple):
    text: str
    formulas: list[Formula]
    starts_paragraph: bool = False
    is_given: bool = False


_LEVELS = {"chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4, "paragraph": 5}
_PROBLEM_LEVEL = 7
_PROBLEM_TITLE = re.compile(
    r"[\W\d]{0,12}(problem|exercise|question|task|example)\b", re.IGNORECASE
)
# An unclosed display ends at the next paragraph of prose, so that the rest is still checked.
_PROSE = r"\n[ \t]*\n(?=\#|[A-Za-z*]+,?[ ][a-z]{2})|\Z"
_BLANK = r"\n[ \t]*\n|\Z"
_MATH = rf"""
    \$\$(?P<dollars>.*?)(?:(?P<dollars_end>\$\$)(?:[ ]*\([\w:-]+\))?|(?={_PROSE}))
  | \\\[(?P<brackets>.*?)(?:(?P<brackets_end>\\\])|(?={_PROSE}))
  | \\begin\{{(?P<name>equation|align|eqnarray|gather|multline|flalign|alignat|displaymath|aligned)
    (?P<star>\*?)\}}(?:\{{\d\}})?(?P<environment>.*?)
    (?:(?P<environment_end>\\end\{{(?P=name)(?P=star)\}})|(?={_PROSE}))
  | \\\((?P<parentheses>.*?)(?:(?P<parentheses_end>\\\))|(?={_BLANK}))
  | \\[\\$] | \$\d[\d,.]*[kKM]?(?=[.,;:!?)]?\s+[A-Za-z]{{2}}|[.!?]\s)
  | \$`?(?P<inline>(?:\\text\{{[^{{}}]*\}}|\\.|[^$\\])*?)(?:`?(?P<inline_end>\$)|(?={_BLANK}))
"""
_MARKDOWN = r"""
    <!--\s*(?i:given):(?P<given>.*?)(?:-->|\Z) | ^%+[ ]*given:(?P<line_given>[^\n]*)
  | <!--.*?(?:-->|\Z) | \{math\}`(?P<role>[^`]*)(?P<role_end>`)
  | ``[^\n]{1,200}?`` | `[^`\n]*` | ^[ ]{0,3}(?P<hashes>\#{1,6})[ ](?=(?P<title>[^\n]*))
"""
_LATEX = r"""
    %+[ \t]*(?i:given):(?P<given>[^\n]*)
  | \\(?P<section>chapter|(?:sub){0,2}section|paragraph)\*?\{(?=(?P<title>[^\n]*))
  | (?P<problem>\\begin\{(?:exer\w*|prob\w*|question|example|homeworkProblem)\}
    |\\(?:question|problem)\b)
"""
_FLAGS = re.VERBOSE | re.DOTALL | re.MULTILINE
_PATTERNS = {
    False: re.compile(f"{_MARKDOWN}|{_MATH}", _FLAGS),
    True: re.compile(f"{_LATEX}|{_MATH}", _FLAGS),
}
_DISPLAY_GROUPS = ("dollars", "brackets", "environment")
_BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*\}"
_DEFINITION = re.compile(
    r"\\(?P<command>(?:re)?newcommand|providecommand|DeclareMathOperator|def)\*?\s*"
    r"\{?(?P<name>\\[A-Za-z]+)\}?\s*(?:\[(?P<count>\d)\]|(?P<parameters>(?:#\d)*))"
    rf"(?:\[(?P<default>[^\]]{{0,99}})\])?\s*(?P<body>{_BRACED})"
)
_DISPLAY = "\ufff9"  # Stands for a display until the sentences are split.
_BOUNDARY = re.compile(
    rf"(?<!\bi\.e)(?<!\be\.g)(?<!w\.r\.t)(?<!\bs\.t)(?<!\bEq)[.!?][*_)\"]*\s+(?![a-z])"
    rf"|(?<={_DISPLAY})\s*(?=[A-Z*{_DISPLAY}])|\n\s*(?:[-*•]|\d+\.)\s|\\item\b"
    rf"|\n[ \t]*\n(?!\s*(?:{_DISPLAY}|where|with|and|since|because|using))\s*"
)
# A sentence that justifies the formula before it is read together with that formula.
_JUSTIFICATION = re.compile(
    r"\(?(?:Here,? we (?:have )?use|(?:The|In the|For the) (?:last|final|first|second|third) "
    r"(?:step|line|(?:in)?equality)|This (?:uses|follows from|holds (?:by|because|since)))"
)


def _read_macro(match: re.Match[str]) -> Macro:
    body = match["body"][1:-1]
    if match["command"] == "DeclareMathOperator":
        return Macro(0, rf"\operatorname{{{body}}}")
    return Macro(int(match["count"] or len(match["parameters"]) // 2), body, match["default"])


def _split_sentences(text: str, formulas: list[Formula]) -> Iterator[Heading | Sentence]:
    remaining, start, starts_paragraph = iter(formulas), 0, True
    boundaries = (b for b in _BOUNDARY.finditer(text) if not _JUSTIFICATION.match(text, b.end()))
    for boundary in [*boundaries, None]:
        sentence = text[start : boundary.start() if boundary else None]
        follows_display = text[max(0, start - 80) : start].rstrip().endswith(_DISPLAY)
        sentence = " ".join(sentence.replace(_DISPLAY, PLACEHOLDER).split())
        if starts_paragraph and re.match(
            _PROBLEM_TITLE.pattern + r"\s*\d+\b[\d.:*) ]*$", sentence, re.IGNORECASE
        ):
            yield Heading(_PROBLEM_LEVEL, True)
        own_formulas = [next(remaining) for _ in range(sentence.count(PLACEHOLDER))]
        yield Sentence(sentence, own_formulas, starts_paragraph and not follows_display)
        if boundary:
            is_numbering = starts_paragraph and sentence.isdigit()
            start, starts_paragraph = boundary.end(), is_numbering or boundary[0].count("\n") > 1


def _scan_part(part: Part, macros: dict[str, Macro]) -> Iterator[Heading | Sentence]:
    definitions = list(_DEFINITION.finditer(part.text))[::-1]
    text = _DEFINITION.sub(lambda match: blank_text(match[0]), part.text)
    text = re.sub(f"[{PLACEHOLDER}{_DISPLAY}]", " ", text)
    line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
    prose, position, visible_macros = "", 0, dict(macros)
    formulas: list[Formula] = []
    for match in _PATTERNS[part.is_latex].finditer(text):
        prose, position = prose + text[position : match.start()], match.end()
        while definitions and definitions[-1].start() < match.end():
            definition = definitions.pop()
            macros[definition["name"]] = _read_macro(definition)
            visible_macros = {}
        visible_macros = visible_macros or dict(macros)
        groups = {name: value for name, value in match.groupdict().items() if value is not None}
        kind = next((name for name in groups if name not in ("name", "star")), None)
        if kind is None:
            continue
        source = groups[kind].replace("\0", " ")
        line = bisect_right(line_starts, match.start(kind))
        if kind in (*_DISPLAY_GROUPS, "inline", "parentheses", "role"):
            # Some Markdown dialects write inline mathematics between double dollars too.
            is_alone = not text[
                max(line_starts[line - 1], match.start() - 80) : match.start()
            ].strip()
            is_display = kind in _DISPLAY_GROUPS and (is_alone or "=" in source)
            formulas.append(
                Formula(
                    source, line, part.cell, visible_macros, is_display, f"{kind}_end" in groups
                )
            )
            prose += _DISPLAY if is_display else PLACEHOLDER
            continue
        yield from _split_sentences(re.sub(r"(?m)^\0+\n|\0", "", prose), formulas)
        prose, formulas = "", []
        if kind.endswith("given"):
            formula = Formula(source.replace("$", " "), line, part.cell, visible_macros)
            yield Sentence("Assume " + PLACEHOLDER, [formula], is_given=True)
        else:
            level = _PROBLEM_LEVEL if kind == "problem" else _LEVELS.get(source, len(source))
            yield Heading(level, kind == "problem" or bool(_PROBLEM_TITLE.match(groups["title"])))
    macros.update({match["name"]: _read_macro(match) for match in definitions[::-1]})
    yield from _split_sentences(re.sub(r"(?m)^\0+\n|\0", "", prose + text[position:]), formulas)


def scan_parts(parts: Sequence[Part]) -> list[Heading | Sentence]:
    macros: dict[str, Macro] = {}
    return [item for part in parts for item in _scan_part(part, macros)]
