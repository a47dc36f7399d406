"""Import the definitions of a Jupyter notebook, without running its analysis."""

import ast
import linecache
import re
import symtable
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from proofs.laws.assertions import LoadError, describe_exception

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
#: `%time`, `!ls`, `files = !ls`, `?help` or `help?`.
_MAGIC_LINE = re.compile(r"(\s*)(([\w, ]+=\s*)?[%!?].*|.*\?\s*)")
#: The cell magics whose body is Python that runs in the notebook's namespace.
_PYTHON_CELL_MAGIC = re.compile(r"\s*%%(time|capture|prun)\b")


class _Statement(NamedTuple):
    node: ast.stmt
    filename: str
    bound_names: set[str]
    used_names: set[str]


def run_definitions(path: Path, target_name: str, module: ModuleType) -> None:
    """Run imports, definitions, statements without calls, and those that the target depends on.

    Only a failure that affects the target is an error. A function or class keeps its name even
    if a later cell reuses it, as in `pca = PCA(2)` or an import of scikit-learn's `PCA`.
    """
    statements = list(_parse_notebook(path, target_name))
    defined_names = {s.node.name for s in statements if isinstance(s.node, _DEFINITIONS)}
    statements = [
        statement
        for statement in statements
        if isinstance(statement.node, (*_DEFINITIONS, ast.Import, ast.ImportFrom))
        or not statement.bound_names & defined_names
    ]
    required_names = _find_dependencies(statements, target_name)
    namespace, definitions = vars(module), dict[str, object]()
    for node, filename, bound_names, _ in statements:
        is_required = bool(bound_names & required_names)
        is_analysis = any(isinstance(child, ast.Call | ast.While) for child in ast.walk(node))
        if is_analysis and not is_required and not isinstance(node, _DEFINITIONS):
            continue
        try:
            exec(compile(ast.Module([node], []), filename, "exec"), namespace)
        except (Exception, SystemExit) as error:
            if is_required and not bound_names <= definitions.keys():
                raise LoadError(describe_exception(error)) from None
        if isinstance(node, _DEFINITIONS) and node.name in namespace:
            definitions[node.name] = namespace[node.name]
        namespace.update(definitions)


def _find_dependencies(statements: list[_Statement], target_name: str) -> set[str]:
    """The global names that the target uses, directly or through other statements."""
    names, previous_count = {target_name}, 0
    while len(names) > previous_count:
        previous_count = len(names)
        names.update(*(s.used_names for s in statements if s.bound_names & names))
    return names


def _parse_notebook(path: Path, target_name: str) -> Iterator[_Statement]:
    import nbformat  # Imported here because it is slow to import and most targets are modules.

    try:
        notebook = nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
    except (ValueError, nbformat.ValidationError) as error:
        raise LoadError(f"{path.name} is not a valid notebook: {error}") from None
    for number, cell in enumerate(notebook.cells, 1):
        is_foreign = cell.source.lstrip().startswith("%%") and not _PYTHON_CELL_MAGIC.match(
            cell.source
        )
        if cell.cell_type != "code" or is_foreign:
            continue
        filename, lines = f"{path.name}, cell {number}", cell.source.split("\n")
        try:
            nodes = _parse_cell(lines, filename).body
            statements = [_analyze_statement(node, filename) for node in nodes]
        except SyntaxError as error:
            if re.search(rf"\b(def|class)\s+{re.escape(target_name)}\b", cell.source):
                raise LoadError(f"SyntaxError at {filename}:{error.lineno}: {error.msg}") from None
            continue
        linecache.cache[filename] = (0, None, [f"{line}\n" for line in lines], filename)
        yield from statements


def _parse_cell(lines: list[str], filename: str) -> ast.Module:
    """Replace magics by `pass` where the parser rejects them: a line of Python may start with %."""
    while True:
        try:
            return ast.parse("\n".join(lines), filename)
        except SyntaxError as error:
            magics = [
                (index, match)
                for index, line in enumerate(lines)
                if index >= (error.lineno or 1) - 1 and (match := _MAGIC_LINE.fullmatch(line))
            ]
            if not magics:
                raise
            index, match = magics[0]
            lines[index] = f"{match[1]}pass"


def _analyze_statement(node: ast.stmt, filename: str) -> _Statement:
    table = symtable.symtable(ast.unparse(node), filename, "exec")
    symbols = table.get_symbols()
    bound_names = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
    return _Statement(node, filename, bound_names, _list_used_globals(table))


def _list_used_globals(table: symtable.SymbolTable) -> set[str]:
    names = {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
    return names.union(*map(_list_used_globals, table.get_children()))
