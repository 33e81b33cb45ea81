"""Reads Python migrations whose work is a function to call: Alembic's, yoyo's, and those the policy names."""

import ast

from wheelgate.analysis.migrations import steps
from wheelgate.analysis.migrations.python.effects import CONNECTION, Recorder, statement_steps
from wheelgate.analysis.migrations.python.interpreter import Interpreter
from wheelgate.analysis.migrations.python.values import Function, Scope, Term, items_of, options_of
from wheelgate.analysis.migrations.steps import Reading, Step

_WAYS_UP = ("upgrade", "up", "migrate", "forward", "forwards", "apply", "run_upgrade", "run_create", "run")
_WAYS_DOWN = ("downgrade", "down", "rollback", "backward", "backwards", "revert")


def read_functions(interpreter: Interpreter, module: Scope) -> Reading:
    up, down = _entry_points(module, _WAYS_UP), _entry_points(module, _WAYS_DOWN)
    if not up:
        return Reading((steps.Unread("", "the file, which has no upgrade()"),))
    found = [step for function in up for step in _call(interpreter, function)]
    return Reading(tuple(found), any(_does_something(interpreter, function) for function in down))


def _entry_points(module: Scope, names: tuple[str, ...]) -> list[object]:
    name = next((name for name in names if name in module.names), None)
    # Alembic's template for several databases has `upgrade(engine_name)` look these up in `globals()`.
    each_database = [each for each in module.names if each.startswith(f"{name}_")]
    if each_database and b"globals()" in module.source.content:
        return [module.get(each) for each in each_database]
    return options_of(module.get(name)) if name else []


def _call(interpreter: Interpreter, function: object) -> list[Step]:
    if not isinstance(function, Function):
        return [steps.Unread("", f"{function}()" if isinstance(function, Term) else "upgrade()")]
    signature = function.node.args
    required = len(signature.args) - len(signature.defaults) - len(function.args)
    return Recorder().follow(interpreter, function, *[CONNECTION] * required)


def _does_something(interpreter: Interpreter, function: object) -> bool:
    if not isinstance(function, Function):
        return True
    for statement in interpreter.body_of(function):
        match statement:
            case ast.Raise() | ast.Return(None | ast.Constant()):
                return False
            case ast.Pass() | ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))):
                continue
            case ast.Expr(ast.Call(ast.Attribute(attr="info" | "warning" | "error"))):
                continue
        return True
    return False


def read_yoyo(interpreter: Interpreter, module: Scope) -> Reading:
    bare = [node.value for node in module.source.outline.body if isinstance(node, ast.Expr)]
    pending = [*(interpreter.evaluate(node, module) for node in bare), *items_of(module.get("steps"))][::-1]
    found: list[Step] = []
    reversible = True
    while pending:
        interpreter.spend()
        match pending.pop():
            case Term(last=call) if call.name == "step":
                action = call.get("apply", 0)
                found += (
                    _call(interpreter, action) if isinstance(action, Function) else statement_steps(action)
                )
                reversible &= call.get("rollback", 1) is not None
            case Term(last=call) if call.name in ("group", "transaction"):
                pending += call.args[::-1]
            case list(several):
                pending += several[::-1]
            case Term() as other:
                found.append(steps.Unread("", f"{other}()"))
    return Reading(tuple(found), reversible)
