"""Symbol names. Font, accent, subscript and a descriptive superscript are all part of a name."""

import re
import unicodedata

ACCENTS = {
    r"\hat": "\u0302",
    r"\tilde": "\u0303",
    r"\bar": "\u0304",
    r"\dot": "\u0307",
    r"\check": "\u030c",
    r"\vec": "\u20d7",
}
FONTS = {r"\mathbf": "BOLD", r"\mathcal": "BOLD SCRIPT", r"\mathbb": "SANS-SERIF BOLD"}


def decorate_name(name: str, command: str) -> str:
    """Apply an accent or a font to the first letter of `name`."""
    if command in ACCENTS:
        return name[0] + ACCENTS[command] + name[1:]
    letter = re.sub(r"^(LATIN|GREEK) | LETTER", "", unicodedata.name(name[0], ""))
    try:
        return unicodedata.lookup(f"MATHEMATICAL {FONTS[command]} {letter}") + name[1:]
    except KeyError:  # The letter has a font already.
        return name


def remove_font(name: str) -> str:
    return unicodedata.normalize("NFKD", name).replace(ACCENTS[r"\vec"], "")


def has_vector_font(name: str) -> bool:
    return ACCENTS[r"\vec"] in name or "BOLD SMALL" in unicodedata.name(name[0], "")


def is_word(name: str) -> bool:
    """Whether a name has several letters, as RSS does."""
    return len(name) > 1 and name[:2].isalpha()


def split_subscript(name: str) -> tuple[str, str]:
    """The name without its subscript, and the subscript."""
    match = re.fullmatch(r"([^_]+)_\{?([^^{}]*)\}?(\^.*)?", name)
    return (match[1] + (match[3] or ""), match[2]) if match else (name, "")


def attach_script(name: str, operator: str, script: str) -> str:
    """Append a subscript (`operator` is "_") or a superscript. The subscript comes first."""
    suffix = operator + (script if len(script) == 1 else f"{{{script}}}")
    base, caret, superscript = name.partition("^")
    return base + suffix + caret + superscript if operator == "_" else name + suffix
