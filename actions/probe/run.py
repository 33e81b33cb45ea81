"""Runs `wheelgate probe` with the inputs of the composite action, which INPUT_ALL holds as JSON."""

import json
import os
import sys
from pathlib import Path
from urllib.parse import quote, urlsplit

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "src"))

from wheelgate.cli.main import main
from wheelgate.errors import SourceError, WheelgateError
from wheelgate.github import runner
from wheelgate.policy.verdict import could_not_check
from wheelgate.report.json import load_report
from wheelgate.report.text import render_text
from wheelgate.sources.parse_source import parse_source

FLAGS = ("baseline", "base", "before", "policy", "profile", "if-no-baseline")


def index_url(inputs: dict[str, str]) -> str:
    url = inputs["index-url"] or os.environ.get("PIP_INDEX_URL", "")
    if not (url and (inputs["index-username"] or inputs["index-password"])):
        return url
    parts = urlsplit(url)
    username = quote(inputs["index-username"], safe="") or parts.username or ""
    password = quote(inputs["index-password"], safe="") or parts.password or ""
    return parts._replace(netloc=f"{username}:{password}@{parts.netloc.rpartition('@')[2]}").geturl()


def run() -> int:
    inputs = {name: str(value).strip() for name, value in json.loads(os.environ.pop("INPUT_ALL")).items()}
    path = Path(inputs["report"] or "wheelgate-probe.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    if inputs["base"] and inputs["if-no-base"] == "pass":
        try:
            parse_source(inputs["base"])
        except SourceError:
            inputs["base"] = ""
    if inputs["database-url"]:
        os.environ["WHEELGATE_DATABASE_URL"] = inputs["database-url"]
    words = ["probe", "--format=json", f"--output={path}"]
    words += [f"--{name}={inputs[name]}" for name in FLAGS if inputs[name]]
    words += [f"--python={each}" for each in inputs["python"].replace(",", " ").split()]
    words += [f"--index-url={url}"] if (url := index_url(inputs)) else []
    candidates = [line.strip() for line in inputs["candidate"].splitlines() if line.strip()]
    code = main([*words, "--", *(candidates or ["dist"])])
    try:
        report = load_report(path)
    except WheelgateError as error:
        report = could_not_check(str(error))
    runner.log(render_text(report, colour=False))
    runner.set_outputs({"report": path.as_posix(), "verdict": report.verdict})
    return code if inputs["fail-step"].lower() == "true" or not path.exists() else 0


if __name__ == "__main__":
    sys.exit(run())
