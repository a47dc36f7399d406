"""Expands the functions that a document defines, and the definitions under a derivative."""

from dataclasses import replace

from proofs.claims.expressions import (
    Expression,
    UnsupportedError,
    get_letter,
    list_names,
    make_symbol,
)
from proofs.claims.names import remove_font, split_subscript
from proofs.documents.scope import Function, Scope

_VARIABLE_LETTERS = ("x", "w", "β", "θ")
_STATISTICAL_OPERATORS = ("Var", "var", "Cov", "cov")


def read_function(left: Expression, right: Expression) -> Function | None:
    """The function that f(x) = ... defines, if the right side uses a parameter."""
    if left.op != "call" or left.label in _STATISTICAL_OPERATORS:
        return None
    parameters = tuple(arg.label for arg in left.args if arg.op == "symbol")
    stems = {split_subscript(name)[0] for name in list_names(right)} | set(list_names(right))
    is_definition = len(set(parameters)) == len(left.args) and stems & set(parameters)
    return Function(parameters, right) if is_definition else None


def _apply_function(call: Expression, scope: Scope) -> Expression:
    function = scope.functions.get(call.label)
    if function is None or len(function.parameters) != len(call.args):
        raise UnsupportedError(f"the function {call.label}")
    values = dict(zip(function.parameters, call.args, strict=True))
    for name in list_names(function.body):
        base = split_subscript(name)[0]
        if name not in values and base in values and values[base].label != base:
            raise UnsupportedError(f"{call.label} of another argument, since it uses {name}")
    return function.body.substitute(values)


def _is_data(name: str, definition: Expression) -> bool:
    """Whether the definition is a model such as y = Xβ + ε, whose y is fixed under a derivative."""
    return remove_font(name) in ("y", "Y", "b") or any(
        get_letter(n) == "ε" for n in list_names(definition)
    )


def _inline_definitions(
    node: Expression, variable: str, scope: Scope, visited: frozenset[str]
) -> Expression:
    """Replace each defined symbol that depends on `variable`."""
    values = {}
    for name in set(list_names(node)) - visited - {variable}:
        definition = scope.get_definition(name)
        if definition and (node.op == "symbol" or not _is_data(name, definition)):
            value = _inline_definitions(definition, variable, scope, visited | {name})
            if variable in list_names(value):
                values[name] = value
    return node.substitute(values)


def _is_entry_of(name: str, other: str) -> bool:
    """Whether `name` may be an entry of `other`, as w_j is of w, and w_j may be w_k."""
    (base, subscript), (other_base, other_subscript) = map(split_subscript, (name, other))
    is_index = not other_subscript or (subscript + other_subscript).isalpha()
    return (
        bool(subscript)
        and is_index
        and remove_font(base).lower() == remove_font(other_base).lower()
    )


def _expand_gradient(node: Expression, scope: Scope) -> Expression:
    source, *variables = node.args
    if source.op == "call" and source.label in scope.functions and len(source.args) == 1:
        # ∇f(a) is the gradient of f at the point a.
        parameter = make_symbol(scope.functions[source.label].parameters[0])
        if variables in ([], [parameter]) and source.args[0] != parameter:
            if source.args[0].op != "symbol" or source.args[0].label in list_names(
                scope.functions[source.label].body
            ):
                raise UnsupportedError("a gradient at a point that is not a symbol")
            variables = []
        variables = variables or list(source.args)
    operand = expand_functions(source, scope)
    if not variables:
        names = list_names(scope.get_definition(operand.label) or operand)
        variables = [make_symbol(name) for name in names if remove_font(name) in _VARIABLE_LETTERS]
    if len(variables) != 1 or len(names := list_names(variables[0])) != 1:
        raise UnsupportedError("a gradient whose variable is not named")
    operand = _inline_definitions(operand, names[0], scope, frozenset())
    for name in list_names(operand):
        if name != names[0] and (_is_entry_of(name, names[0]) or _is_entry_of(names[0], name)):
            raise UnsupportedError(f"the derivative of {name} by {names[0]}")
    if names[0] not in list_names(operand) and (
        operand.op == "symbol" or not scope.shapes.keys() >= set(list_names(operand))
    ):
        raise UnsupportedError(
            f"the derivative of an expression that is not written in terms of {names[0]}"
        )
    return replace(node, args=(operand, variables[0]))


def expand_functions(node: Expression, scope: Scope) -> Expression:
    if node.op == "gradient":
        return _expand_gradient(node, scope)
    if node.op == "symbol" and node.label in scope.functions and node.label not in scope.shapes:
        return scope.functions[node.label].body
    node = node.map_args(lambda arg: expand_functions(arg, scope))
    return _apply_function(node, scope) if node.op == "call" else node
