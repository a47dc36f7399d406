"""The result of one law, and its text format."""

import textwrap
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from proofs.laws.assertions import Array
from proofs.laws.planted import Case

_MAX_PRINTED_ELEMENTS = 120


@dataclass(frozen=True)
class Outcome:
    """For a failure, `details` has the problem, the theorem, the values and the `input` as code."""

    law: str
    status: Literal["passed", "failed", "not applicable", "not run"]
    examples: int = 0
    details: dict[str, str] = field(default_factory=dict)
    #: The failure of a prerequisite, if that is why this law was not applicable.
    blocked_by: Outcome | None = None

    def __str__(self) -> str:
        if self.status != "failed":
            reason = f" ({self.details['reason']})" if self.details else ""
            return f"{self.status:16}{self.law}{reason}"
        return "\n".join([f"{'FAILED':16}{self.law}", *format_details(self.details)])


def format_details(details: dict[str, str]) -> list[str]:
    """The lines of each text, indented beside its heading."""
    return [
        line
        for heading, text in details.items()
        for line in f"    {heading:12}{textwrap.indent(text, ' ' * 16).lstrip()}".splitlines()
    ]


def format_inputs(inputs: dict[str, Any], case: Case) -> str:
    """Python that rebuilds the inputs bit for bit. Large arrays are rebuilt from `case`."""
    lines, has_large_array = ["import numpy as np"], False
    for name, value in inputs.items():
        if not isinstance(value, np.ndarray):
            lines.append(f"{name} = {value!r}")
        elif value.size > _MAX_PRINTED_ELEMENTS:
            has_large_array = True
            comment = f"# {name} is {value.shape}: the law derives it from the case"
            lines.append(
                f"{name} = case.data.copy()" if _is_identical(value, case.data) else comment
            )
        else:
            prefix = f"{name} = np.array(["
            separator = ",\n" + " " * len(prefix) if value.ndim == 2 else ", "
            entries = separator.join(map(repr, value.tolist()))
            lines.append(f'{prefix}{entries}], dtype="{value.dtype}")')
    if has_large_array:
        lines[1:1] = ["from proofs.laws import Case", f"case = {case!r}"]
    return "\n".join(lines)


def format_compact_inputs(X: Array, k: int, suffix: str = "") -> str:
    """Python for a small matrix of integers, in few lines. `suffix` is applied to the array."""
    rows = ", ".join(str(row).replace(" ", "") for row in X.astype(int).tolist())
    wrapped_rows = "\n              ".join(textwrap.wrap(rows, 70))
    return f"import numpy as np\nX = np.array([{wrapped_rows}], float){suffix}\nk = {k}"


def _is_identical(a: Any, b: Any) -> bool:
    return bool(a.dtype == b.dtype and np.array_equal(a, b))
