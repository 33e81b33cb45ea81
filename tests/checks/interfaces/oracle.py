"""Prints what an installed application says of its own interface, as a JSON list of facts.

    python oracle.py commands NAME MODULE:ATTRIBUTE
    python oracle.py routes [PREFIX] MODULE:ATTRIBUTE

It runs in the application's environment, so it imports nothing of ours.
"""

import json
import re
import sys
from argparse import ArgumentParser, _SubParsersAction
from enum import EnumType
from pkgutil import resolve_name


def option_facts(path, flags, *, required, is_flag, choices):
    for flag in (each for each in flags if each not in ("--help", "-h") and "-completion" not in each):
        yield f"option: {path} {flag}"
        yield f"required: {path} {flag} = {bool(required)}"
        yield f"takes a value: {path} {flag} = {not is_flag}"
        if choices:
            yield f"choices: {path} {flag} = {sorted({str(getattr(e, 'value', e)).lower() for e in choices})}"


def click_facts(path, info):
    yield f"command: {path}"
    arguments = [each for each in info["params"] if each["param_type_name"] == "argument"]
    for position, each in enumerate(arguments):
        yield f"argument: {path} {position} = {each['required']}"
    for each in (each for each in info["params"] if each not in arguments):
        yield from option_facts(
            path,
            each["opts"] + each["secondary_opts"],
            required=each["required"] and not each.get("prompt"),
            is_flag=each["is_flag"] or each["count"],
            choices=each["type"].get("choices"),
        )
    for name, child in info.get("commands", {}).items():
        yield from click_facts(f"{path} {name}", child)


def typer_choices(parameter):
    if hasattr(parameter, "type"):
        return getattr(parameter.type, "choices", None)
    return list(kind) if isinstance(kind := parameter.type_descriptor.annotation, EnumType) else None


def typer_info(command):
    """Typer has its own copy of click, without `to_info_dict`."""
    keys = ("param_type_name", "opts", "secondary_opts", "required", "prompt", "is_flag", "count")
    return {
        "params": [
            {key: getattr(each, key, None) for key in keys} | {"type": {"choices": typer_choices(each)}}
            for each in command.params
        ],
        "commands": {name: typer_info(each) for name, each in getattr(command, "commands", {}).items()},
    }


def argparse_facts(path, parser):
    yield f"command: {path}"
    plain = [each for each in parser._actions if not isinstance(each, _SubParsersAction)]
    for position, each in enumerate(each for each in plain if not each.option_strings):
        yield f"argument: {path} {position} = {each.nargs not in ('?', '*', '...')}"
    for each in plain:
        yield from option_facts(
            path, each.option_strings, required=each.required, is_flag=each.nargs == 0, choices=each.choices
        )
    for action in (each for each in parser._actions if each not in plain):
        for name, child in action.choices.items():
            yield from argparse_facts(f"{path} {name}", child)


def command_facts(name, program):
    """`program` is a click command, a typer application, a parser, or a function that returns one."""
    if isinstance(program, ArgumentParser):
        return set(argparse_facts(name, program))
    if hasattr(program, "registered_commands"):
        from typer.main import get_command

        return set(click_facts(name, typer_info(get_command(program))))
    if hasattr(program, "to_info_dict"):
        return set(click_facts(name, program.to_info_dict(program.context_class(program))))
    return command_facts(name, program())


def blanked(path):
    return re.sub(r"\{[^}]*\}|<[^>]*>", "{}", path)


def fields(schema, document, above=()):
    """The dotted name of each field at any depth, and whether it is required."""
    if reference := schema.get("$ref"):
        if reference not in above:
            named = document["components"]["schemas"][reference.rpartition("/")[2]]
            yield from fields(named, document, (*above, reference))
        return
    inner = [*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())]
    for each in (*inner, schema.get("items"), schema.get("additionalProperties")):
        yield from fields(each, document, above) if isinstance(each, dict) else ()
    for name, each in schema.get("properties", {}).items():
        yield name, name in schema.get("required", ())
        yield from ((f"{name}.{inner}", required) for inner, required in fields(each, document, above))


def openapi_facts(document):
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            yield f"route: {(route := f'{method.upper()} {blanked(path)}')}"
            for each in (each for each in operation.get("parameters", ()) if each["in"] != "path"):
                yield f"parameter: {route} {each['in']} {each['name'].lower()} = {each['required']}"
            for kind, body in operation.get("requestBody", {}).get("content", {}).items():
                for name, required in fields(body["schema"], document):
                    is_json = kind == "application/json"
                    yield (
                        f"body field: {route} {name} = {required}"
                        if is_json
                        else f"parameter: {route} form {name.lower()} = {required}"
                    )
            reply = next((each for code, each in operation["responses"].items() if code[0] == "2"), {})
            schema = reply.get("content", {}).get("application/json", {}).get("schema", {})
            yield from (f"reply field: {route} {name}" for name, _ in fields(schema, document))


def route_facts(app):
    """`app` is an application of FastAPI's or Flask's, or a function that returns one."""
    if hasattr(app, "openapi"):
        return set(openapi_facts(app.openapi()))
    if hasattr(app, "url_map"):
        rules = (each for each in app.url_map.iter_rules() if each.endpoint != "static")
        return {f"route: {m} {blanked(r.rule)}" for r in rules for m in r.methods - {"HEAD", "OPTIONS"}}
    return route_facts(app())


if __name__ == "__main__":
    kind, *names, target = sys.argv[1:]
    sys.argv[1:] = []
    if kind == "commands":
        facts = command_facts(*names, resolve_name(target))
    else:
        facts = {each.replace(" /", f" {''.join(names)}/", 1) for each in route_facts(resolve_name(target))}
    print("\n" + json.dumps(sorted(facts)))
