"""Which global names a cell reads and which it sets, found from its syntax tree."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache

ANY = "*"
"""Stands for the names that `from module import *` sets."""


class Use(Enum):
    """What a piece of code does with a name."""

    READ = auto()
    DEFER = auto()  # a function will read it when it is called
    DEFER_CHANGE = auto()  # a function will change it when it is called
    BIND = auto()
    MAYBE_BIND = auto()  # in one branch, so the earlier value may survive
    CHANGE = auto()  # x[0] = 1
    TOUCH = auto()  # np.fill_diagonal(x, 1): a call whose result is thrown away


Uses = Iterator[tuple[str, Use]]
Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


@dataclass
class Names:
    """A cell's dealings with the cells around it."""

    reads: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)
    deferred: dict[str, set[str]] = field(default_factory=dict)
    """For each name that holds a function, the globals that a call reads."""
    changed_by_calls: set[str] = field(default_factory=set)


@lru_cache(maxsize=1024)
def names_of(source: str) -> Names | None:
    """The names of one cell, or None if it does not parse.

    >>> names = names_of("X = design(x)\\ny[0] = X.sum()")
    >>> sorted(names.reads), names.binds, names.changes
    (['design', 'x', 'y'], {'X'}, {'y'})
    """
    try:
        return _names(ast.parse(source).body)
    except (SyntaxError, ValueError, RecursionError):
        return None


def _names(statements: list[ast.stmt]) -> Names:
    names = Names()
    for statement in statements:
        # A cell's last call is there to be shown.
        shown = statement is statements[-1] and isinstance(statement, ast.Expr)
        found = list(_each(ast.iter_child_nodes(statement)) if shown else _uses(statement))
        deferred = {name for name, use in found if use in (Use.DEFER, Use.DEFER_CHANGE)}
        for name, use in found:
            if use is not Use.BIND and name not in names.binds:
                names.reads.add(name)
            if use is Use.DEFER_CHANGE:
                names.changed_by_calls.add(name)
            elif use not in (Use.READ, Use.DEFER):
                (names.binds if use is Use.BIND else names.changes).add(name)
                names.deferred.setdefault(name, set()).update(deferred)
    return names


def set_by(statements: Iterable[ast.AST]) -> set[str]:
    """The names that are wrong or absent if these statements do not run."""
    sets = (Use.BIND, Use.MAYBE_BIND, Use.CHANGE)
    return {name for name, use in _each(statements) if use in sets}


def _each(nodes: Iterable[ast.AST | None]) -> Uses:
    for node in nodes:
        if node is not None:
            yield from _uses(node)


def _owners(nodes: Iterable[ast.AST], use: Use) -> Uses:
    """The `x` of each `x`, `x.a` or `x[0].b`."""
    for node in nodes:
        while isinstance(node, ast.Attribute | ast.Subscript):
            node = node.value
        if isinstance(node, ast.Name):
            yield node.id, use


def _only_reports(function: ast.expr) -> bool:
    name = getattr(function, "attr", getattr(function, "id", ""))
    return name.startswith(("print", "display", "assert"))


def _outside(body: Uses, arguments: Iterable[str] = ()) -> Uses:
    """The uses in a scope of names that are not its own."""
    found = list(body)
    own = {name for name, use in found if use in (Use.BIND, Use.MAYBE_BIND)}.union(arguments)
    own -= {name for name, use in found if use is Use.DEFER_CHANGE}  # `global n`
    return ((name, use) for name, use in found if name not in own)


def _deferred(uses: Uses) -> Uses:
    for name, use in uses:
        yield name, Use.DEFER_CHANGE if use in (Use.CHANGE, Use.DEFER_CHANGE) else Use.DEFER


def _function(node: Function) -> Uses:
    yield from _each([*node.args.defaults, *node.args.kw_defaults])
    arguments = [part.arg for part in ast.iter_child_nodes(node.args) if isinstance(part, ast.arg)]
    body = _uses(node.body) if isinstance(node, ast.Lambda) else _each(node.body)
    yield from _deferred(_outside(body, arguments))


def _uses(node: ast.AST) -> Uses:
    """Each use of a name, in the order in which the code runs."""
    children = ast.iter_child_nodes(node)
    match node:
        case ast.Name():
            if isinstance(node.ctx, ast.Del):
                yield node.id, Use.READ
            yield node.id, Use.READ if isinstance(node.ctx, ast.Load) else Use.BIND
        case (
            ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del())
        ):
            yield from _each(children)
            yield from _owners([node], Use.CHANGE)
        case ast.Assign():
            yield from _each([node.value, *node.targets])
        case ast.AnnAssign() | ast.NamedExpr():
            yield from _each([node.value, node.target])
        case ast.AugAssign():
            yield from _owners([node.target], Use.CHANGE)
            yield from _each([node.value, node.target])
        case ast.For():
            yield from _each([node.iter, node.target, *node.body, *node.orelse])
        case ast.If() | ast.Try() | ast.Match():
            for name, use in _each(children):
                yield name, Use.MAYBE_BIND if use is Use.BIND else use
        case ast.Expr(value=ast.Call() as call) if not _only_reports(call.func):
            yield from _uses(call)
            receiver = [call.func] if isinstance(call.func, ast.Attribute) else []
            given = [*call.args, *(keyword.value for keyword in call.keywords)]
            yield from _owners(receiver + given, Use.TOUCH)
        case ast.Global():
            yield from ((name, Use.DEFER_CHANGE) for name in node.names)
        case ast.alias():
            # A second import gives the same module, with whatever earlier cells did to it.
            yield (node.asname or node.name).partition(".")[0], Use.MAYBE_BIND
        case ast.Lambda():
            yield from _function(node)
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            yield from _each(node.decorator_list)
            # `@checks.dataset("tea")` files the function away for later cells.
            calls = [part.func for part in node.decorator_list if isinstance(part, ast.Call)]
            yield from _owners(calls, Use.TOUCH)
            yield from _function(node)
            yield node.name, Use.BIND
        case ast.ClassDef():
            yield from _each([*node.decorator_list, *node.bases])
            yield from _deferred(_outside(_each(node.body)))
            yield node.name, Use.BIND
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            yield from _uses(node.generators[0].iter)
            yield from _outside(_each(children))
        case _:
            yield from _each(children)
