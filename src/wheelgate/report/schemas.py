"""JSON Schemas of the policy and the report, derived from the classes that read them."""

import json
from typing import Any, get_args

import msgspec

from wheelgate.model import SCHEMA_VERSION, Level, Report
from wheelgate.policy.schema import Policy
from wheelgate.report.manual import summary_of
from wheelgate.rules.registry import all_rules

_DIALECT = "https://json-schema.org/draft/2020-12/schema"


def render_schema(name: str) -> str:
    return json.dumps(_policy_schema() if name == "policy" else _report_schema(), indent=2) + "\n"


def _schema_of(kind: type) -> dict[str, Any]:
    definitions = msgspec.json.schema(kind)["$defs"]
    return {"$schema": _DIALECT, **definitions.pop(kind.__name__), "$defs": definitions}


def _report_schema() -> dict[str, Any]:
    schema = _schema_of(Report)
    schema["properties"]["schema_version"] = {"const": SCHEMA_VERSION}
    schema["required"] = ["schema_version", *schema["required"]]
    return schema


def _policy_schema() -> dict[str, Any]:
    """It steers an editor to the usual spelling; the reader accepts more."""
    schema = _schema_of(Policy)
    for table in (schema, *schema["$defs"].values()):
        for key in table["properties"].values():
            if "$ref" in key:
                key.pop("default", None)
            for value in (key, key.get("additionalProperties", {})):
                if value.get("items") == {"type": "string"}:
                    value["type"] = ["array", "string"]
    # Some YAML readers take a bare `off` for false.
    schema["$defs"]["Level"] = {"enum": [*get_args(Level), False]}
    rules = {
        each.id: {"$ref": "#/$defs/Level", "description": summary_of(each)} for each in all_rules().values()
    }
    schema["properties"]["rules"] = {"type": "object", "properties": rules, "additionalProperties": False}
    schema["$defs"]["Waiver"]["properties"]["rule"] = {
        "anyOf": [{"enum": list(rules)}, {"type": "string", "pattern": "[*?]"}]
    }
    schema["type"] = ["object", "null"]
    return schema
