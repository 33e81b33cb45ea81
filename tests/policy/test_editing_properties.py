"""Whatever surrounds the waivers and however they are written, an edit changes them and nothing else."""

import re
import tomllib
from itertools import count
from pathlib import Path

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from wheelgate.policy.editing import edit_waivers
from wheelgate.policy.loading import load_policy
from wheelgate.policy.schema import Waiver

NEW = [Waiver(rule="extra-removed", subject=f"new{n}", reason="It's: #1", fingerprint="01e5") for n in (1, 2)]

# NOTE stands for a comment that must survive, and SUBJECT for a waiver's subject. Each is then numbered.
GAPS = st.sampled_from(["", "", "\n", "# NOTE\n", "\n# NOTE\n# NOTE\n\n"])
TOML_NEIGHBOURS = [
    '[tool.poe.tasks."test:unit"]\ncmd = "pytest"  # NOTE\n',
    "[tool.'a]b']  # NOTE\n\"x = y\" = nan\nwaivers = [1, 2]\n",
    '[project]\nreadme = """\n[[tool.wheelgate.waivers]]\nrule = "x"\n"""\n',
    "[tool.matrix]\nrows = [\n  [1],  # NOTE\n  ['a']\n]\n",
    '[[tool.mypy.overrides]]\nmodule = "a"\n# NOTE\n[[tool.mypy.overrides]]\nmodule = "b"\n',
    '["é ü"]\nwhen = 1979-05-27T07:32:00Z\na.b.c = {d = 0x10}\n',
    "[tool.wheelgate-extra]\n",
]
TOML_SETTINGS = [
    "[tool.wheelgate.rules]\nsize-grew = 'off'  # NOTE\n",
    "[[tool.wheelgate.watch]]\npaths = 'a'\n",
]
TOML_TABLES = [
    "[[tool.wheelgate.waivers]]\nrule = 'size-grew'\nsubject = 'SUBJECT'\nreason = 'Old.'\n",
    '  [[tool.wheelgate."waivers"]]\n  "rule" = "*"\n\n  subject = "SUBJECT"\n  reason = """\n[a]\n"""\n',
]
TOML_INLINE = "{rule = '*', subject = 'SUBJECT', reason = 'Old }, {.'}"
YAML_NEIGHBOURS = [
    "labels: no  # NOTE\n",
    '"fail-on":   warning\n',
    "rules: { size-grew: off }\n",
    "files:\n    # NOTE\n    ignore:\n    - 'waivers:'\n",
    "public:\n  exclude: [\n    a,  # NOTE\n    b,  # NOTE\n  ]\n",
    "baseline: >-\n  waivers\n",
]
YAML_FLOW = "{rule: size-grew, subject: SUBJECT, reason: 'Old }, {.'}"
YAML_ITEMS = [
    "- rule: size-grew\n  subject: SUBJECT\n  reason: Old.\n",
    "- 'rule': '*'\n  \"subject\": SUBJECT\n  reason: on\n  fingerprint: 00123456789012e5\n",
    "- rule: size-grew\n  subject: SUBJECT\n  reason: |\n    Old,\n    - and listed\n",
    "- rule: size-grew\n  subject: SUBJECT\n  expires: 31 Jan 2031\n  reason: >\n    Old\n    and folded\n",
    f"- {YAML_FLOW}\n",
    f"- {YAML_FLOW}  # Its own\n",
    "- rule: size-grew  # Its own\n  # Its own\n  subject: SUBJECT\n  reason: Old.  # Its own\n  # Its own\n",
]


def some(choices, **sizes):
    return st.lists(st.sampled_from(choices), **{"max_size": 4, **sizes})


@st.composite
def in_brackets(draw, item):
    items = [item] * draw(st.integers(0, 3))
    if draw(st.booleans()):
        return f"[{', '.join(items)}]"
    return "[\n" + "".join(f"{draw(GAPS)}  {each},\n" for each in items) + draw(GAPS) + " ]"


@st.composite
def toml_policies(draw):
    parts = draw(some(TOML_NEIGHBOURS, unique=True))
    form = draw(st.sampled_from(["tables", "tables", "array", "one", "dotted", "inline"]))
    if form in ("dotted", "inline"):
        waivers = draw(st.sampled_from(["labels = false", f"waivers = [{TOML_INLINE}]"]))
        parts.append(f"[tool]\nwheelgate{'.' + waivers if form == 'dotted' else ' = {' + waivers + '}'}\n")
    elif form == "tables":
        parts += draw(some(TOML_SETTINGS, unique=True)) + draw(some(TOML_TABLES))
        if draw(st.booleans()) or not any(part in TOML_SETTINGS + TOML_TABLES for part in parts):
            parts.append("[tool.wheelgate]  # NOTE\nlabels = false\n")
    else:
        waivers = TOML_INLINE if form == "one" else draw(in_brackets(TOML_INLINE))
        parts += [
            f"[tool.wheelgate]\n'waivers' = {waivers}  # NOTE\n",
            *draw(some(TOML_SETTINGS, unique=True)),
        ]
    return "".join(draw(GAPS) + part for part in draw(st.permutations(parts))) + draw(GAPS)


@st.composite
def yaml_policies(draw):
    parts = draw(some(YAML_NEIGHBOURS, unique=True))
    key = draw(st.sampled_from(["waivers", '"waivers"', "Waivers"]))
    form = draw(st.sampled_from(["block", "block", "brackets", "one", "none"]))
    if form == "block":
        items = "".join(draw(GAPS) + item for item in draw(some(YAML_ITEMS)))
        indented = re.sub(r"(?m)^(?=.)", " " * draw(st.sampled_from([0, 2, 4])), items)
        parts.append(f"{key}:{draw(st.sampled_from(['', '  # NOTE']))}\n{indented}")
    elif form == "brackets":
        parts.append(f"{key}: {draw(in_brackets(YAML_FLOW))}  # NOTE\n")
    elif form == "one":
        parts.append(f"{key}:\n {draw(st.sampled_from(YAML_ITEMS))[1:]}")
    body = "".join(draw(GAPS) + part for part in draw(st.permutations(parts))) + draw(GAPS)
    return draw(st.sampled_from(["", "# NOTE\n---\n"])) + body


def edit(name, template, data):
    """Adds and prunes some waivers, checks them and the comments, and returns the text before and after."""
    numbers = count(100)
    before = re.sub("NOTE|SUBJECT", lambda found: f"{found[0]}{next(numbers)}", template)
    newline = data.draw(st.sampled_from(["\n", "\r\n"])) if before else "\n"
    Path(name).write_bytes(before.replace("\n", newline).encode())
    policy_file = load_policy(name)
    old = policy_file.policy.waivers
    remove = [waiver for waiver in old if data.draw(st.booleans())]
    add = NEW[: data.draw(st.integers(0 if remove else 1, 2))]

    edit_waivers(policy_file, add, remove)

    after = Path(name).read_text(encoding="utf-8")
    assert Path(name).read_bytes() == after.replace("\n", newline).encode()
    assert load_policy(name).policy.waivers == (*(waiver for waiver in old if waiver not in remove), *add)
    assert sorted(re.findall(r"# NOTE\d+", after)) == sorted(re.findall(r"# NOTE\d+", before))
    return before, after


def assert_kept_verbatim(neighbours, template, after):
    for part in neighbours:
        assert (part in re.sub(r"NOTE\d+", "NOTE", after)) == (part in template)


@settings(max_examples=100)
@given(toml_policies(), st.data())
def test_toml(template, data):
    documents = []
    for text in (texts := edit("pyproject.toml", template, data)):
        documents.append(tomllib.loads(text, parse_float=str))
        documents[-1]["tool"]["wheelgate"].pop("waivers", None)

    assert documents[0] == documents[1]
    assert_kept_verbatim(TOML_NEIGHBOURS + TOML_SETTINGS, template, texts[1])


@settings(max_examples=100)
@given(yaml_policies(), st.data())
def test_yaml(template, data):
    before, after = edit("wheelgate.yml", template, data)

    old, new = (
        {key: value for key, value in (yaml.safe_load(text) or {}).items() if key.lower() != "waivers"}
        for text in (before, after)
    )
    assert old == new
    assert_kept_verbatim(YAML_NEIGHBOURS, template, after)
