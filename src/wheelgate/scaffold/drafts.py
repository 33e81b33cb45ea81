"""Fills in the templates."""

import json
import shlex
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined


class Draft(NamedTuple):
    """A file's text, and what its reader should know about the choices in it."""

    text: str
    notes: list[str]


def render(template: str, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader("wheelgate.scaffold"),
        undefined=StrictUndefined,
        # A workflow has its own use for double braces.
        variable_start_string="<<",
        variable_end_string=">>",
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(yaml=json.dumps, shell=shlex.quote)
    return environment.get_template(template).render(values)
