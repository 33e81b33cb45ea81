"""Reads Python migrations whose work is a function to call: Alembic's, yoyo's, and those the policy names."""

import ast

from wheelgate.checks.database import steps
from wheelgate.checks.database.effects import CONNECTION, Recorder, statement_steps
from wheelgate.checks.database.frameworks import global_of
from wheelgate.checks.database.steps import Reading, Step
from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.evaluator.scopes import BlockScope
from wheelgate.python.evaluator.values import Closure, Term, Value, items_of, options_of
from wheelgate.roles.migrations_of_unknown_tools import WAYS_DOWN, WAYS_UP


def read_functions(interpreter: Interpreter, module: BlockScope) -> Reading:
    up, down = (_entry_points(interpreter, module, names) for names in (WAYS_UP, WAYS_DOWN))
    if not up:
        return Reading((steps.Unread("", "the file, which has no upgrade()"),))
    calls = [_call(interpreter, function) for function in up]
    return Reading(
        tuple(step for each in calls for step in each.steps),
        any(_does_something(function) for function in down),
        is_exhaustive=all(each.is_exhaustive for each in calls),
    )


def _entry_points(interpreter: Interpreter, module: BlockScope, names: tuple[str, ...]) -> list[Value]:
    name = next((name for name in names if module.has(name) or global_of(interpreter, module, name)), None)
    # Alembic's template for several databases has `upgrade(engine_name)` look these up in `globals()`.
    each_database = [each for each in module.block.bound if each.startswith(f"{name}_")]
    if each_database and "globals" in module.source.summary.uses.calls:
        return [module.get(each) for each in each_database]
    return options_of(global_of(interpreter, module, name)) if name else []


def _call(interpreter: Interpreter, function: Value) -> Reading:
    if not isinstance(function, Closure):
        return Reading((steps.Unread("", f"{function}()" if isinstance(function, Term) else "upgrade()"),))
    signature = function.node.args
    required = len(signature.args) - len(signature.defaults) - len(function.args) + bool(signature.vararg)
    recorder = Recorder(interpreter)
    found = recorder.follow(function, *[CONNECTION] * required)
    if not found and getattr(function.node, "decorator_list", None):
        found = [steps.Unread("", f"what the decorator of {function.name}() does")]
    return Reading(tuple(found), is_exhaustive=not recorder.passed_over)


def _does_something(function: Value) -> bool:
    if not isinstance(function, Closure):
        return True
    for statement in function.body:
        match statement:
            case ast.Raise() | ast.Return(None | ast.Constant()):
                return False
            case ast.Pass() | ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))):
                continue
            case ast.Expr(ast.Call(ast.Attribute(attr="info" | "warning" | "error"))):
                continue
        return True
    return False


def read_yoyo(interpreter: Interpreter, module: BlockScope) -> Reading:
    plain = (each for each in module.block.statements if each.kind == "simple" and not each.outer)
    bare = [node.value for node in map(module.source.parse, plain) if isinstance(node, ast.Expr)]
    pending = [*(interpreter.evaluate(node, module) for node in bare), *items_of(module.get("steps"))][::-1]
    found: list[Step] = []
    reversible = True
    while pending:
        interpreter.spend()
        match pending.pop():
            case Term(last=call) if call.name == "step":
                action = call.get("apply", 0)
                found += (
                    _call(interpreter, action).steps if type(action) is Closure else statement_steps(action)
                )
                reversible &= call.get("rollback", 1) is not None
            case Term(last=call) if call.name in ("group", "transaction"):
                pending += call.args[::-1]
            case list(several):
                pending += several[::-1]
            case Term() as other:
                found.append(steps.Unread("", f"{other}()"))
    # Its steps register themselves when they are made, wherever that is.
    return Reading(tuple(found) or (steps.Unread("", "its steps"),), reversible, is_exhaustive=False)
