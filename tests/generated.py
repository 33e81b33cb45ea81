"""The files under docs/ that come from the code. `make docs` rewrites them."""

from pathlib import Path

from wheelgate.report.manual import section_of, summary_of
from wheelgate.report.schemas import render_schema
from wheelgate.rules.registry import all_rules

DOCS = Path(__file__).parents[1] / "docs"

RULES_OPENING = """\
<!-- Written by `make docs` from the docstrings in src/wheelgate/checks. -->

# Rules

Each rule judges the change: a fault that the baseline already had is not reported. What is certain is an
error, and what is only likely is a warning, even if the [policy](policy.md) makes its rule an error.
[Levels](levels.md) has every case in which a finding's level is not its rule's default.
There is one finding per rule and *subject*, the key that waivers match. Paths are as installed, with `/`.
`wheelgate rules ID` prints a section of this page.

| rule | default | fires when |
|---|---|---|
"""


def generated_files():
    rules = all_rules().values()
    table = "".join(
        f"| [`{rule.id}`](#{rule.id}) | {rule.severity} | {summary_of(rule)} |\n" for rule in rules
    )
    return {
        DOCS / "reference/rules.md": "\n".join([RULES_OPENING + table, *map(section_of, rules)]),
        DOCS / "schemas/policy.schema.json": render_schema("policy"),
        DOCS / "schemas/report.schema.json": render_schema("report"),
    }


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
