"""The derivations in derivations.txt, each as a correct text and as a text with one slip."""

import re
from pathlib import Path
from typing import NamedTuple

_PATH = Path(__file__).with_name("derivations.txt")
_SLIP = re.compile(r"<<(.*?)\|\|\|(.*?)>>")


class Derivation(NamedTuple):
    name: str
    correct_text: str
    slipped_text: str
    slip_line: int


def read_derivations(path=_PATH):
    _, *parts = re.split(r"(?m)^=== (\S+)\n", path.read_text(encoding="utf-8"))
    return [
        Derivation(
            name,
            _SLIP.sub(r"\1", text),
            _SLIP.sub(r"\2", text),
            text.count("\n", 0, _SLIP.search(text).start()) + 1,
        )
        for name, text in zip(parts[::2], parts[1::2], strict=True)
    ]
