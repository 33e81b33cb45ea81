"""The share of real applications' commands and routes that we read, by what they say of themselves.

    python -m benchmarks.interfaces FOLDER [PROJECT ...] [--list]

Installs each application into an environment of its own under FOLDER, with uv, and imports it there.
"""

import argparse
import json
import subprocess
from collections import Counter
from pathlib import Path

from tests.checks.interfaces import oracle
from tests.checks.interfaces.facts import read_commands, read_routes
from tests.support.comparing import compared
from tests.support.published import published

# The wheel, what else it needs today, each script's command, and the application that each file makes.
APPLICATIONS = [
    (
        "skypilot_nightly-1.0.0.dev20250927-py3-none-any.whl",
        ["greenlet", "fastapi<0.119"],
        {"sky": "sky.client.cli.command:cli"},
        {"sky/server/server.py": "sky.server.server:app"},
    ),
    (
        "prefect-3.4.20-py3-none-any.whl",
        ["fastapi<0.119", "sqlalchemy<2.1", "importlib_metadata"],
        {"prefect": "prefect.cli:app"},
        {"prefect/server/api/server.py": "prefect.server.api.server:create_api_app /api"},
    ),
    ("dvc-3.63.0-py3-none-any.whl", ["pathspec<1"], {"dvc": "dvc.cli.parser:get_main_parser"}, {}),
    ("flwr-1.12.0-py3-none-any.whl", ["click<8.2"], {"flwr": "flwr.cli.app:app"}, {}),
    (
        "mlflow_skinny-3.4.0-py3-none-any.whl",
        ["flask", "flask-cors", "pandas", "sqlalchemy", "alembic", "graphene"],
        {"mlflow": "mlflow.cli:cli"},
        {"mlflow/server/fastapi_app.py": "mlflow.server:app"},
    ),
]


def said(python, *arguments):
    command = [python, "-P", oracle.__file__, *arguments]
    home = {"HOME": str(python.parent.parent)}
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, env=home).stdout
    return set(json.loads(printed.splitlines()[-1]))


def show(title, true, read, is_listed):
    """A fact that is `extra` is wrong, or is one that the application hides, as with `include_in_schema`."""
    totals, found, extra = (
        Counter(e.partition(":")[0] for e in each) for each in (true, true & read, read - true)
    )
    print(title)
    for kind in sorted(totals | extra):
        print(f"  {kind:14} {found[kind]:6} of {totals[kind]:6} read, {extra[kind]} extra")
    for sign, facts in (("-", true - read), ("+", read - true)) if is_listed else ():
        print(*(f"    {sign} {each}\n" for each in sorted(facts)), sep="", end="")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("projects", nargs="*")
    parser.add_argument("--list", action="store_true", help="list the facts that differ")
    arguments = parser.parse_args()
    for filename, needs, scripts, apps in APPLICATIONS:
        project = filename.partition("-")[0]
        if arguments.projects and project not in arguments.projects:
            continue
        wheel, python = published(filename), arguments.folder.resolve() / project / "bin/python"
        if not python.exists():
            subprocess.run(["uv", "venv", "-q", python.parent.parent], check=True)
        subprocess.run(["uv", "pip", "install", "-q", "--python", python, wheel, *needs], check=True)
        with compared(wheel, wheel) as comparison:
            for name, target in scripts.items():
                true = said(python, "commands", name, target)
                show(f"{project}: {name}", true, read_commands(comparison.new, name), arguments.list)
            for path, target in apps.items():
                true = said(python, "routes", *target.split()[::-1])
                show(f"{project}: {path}", true, read_routes(comparison.new, path), arguments.list)


if __name__ == "__main__":
    main()
