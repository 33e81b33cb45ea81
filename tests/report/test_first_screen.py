"""What a reader sees before unfolding anything: what happened, once, in order of harm."""

import re
from pathlib import Path

import pytest

from tests.support.reports import finding, report, result, wheel_info
from tests.support.running import pair, wheelgate
from tests.support.wheels import WheelSpec
from wheelgate.report.formats import render
from wheelgate.report.markdown import render_markdown

LIBRARY = "--profile=library"


def unfolded(comment):
    while (shorter := re.sub(r"(?s)<details>((?!<details>).)*?</details>", "", comment)) != comment:
        comment = shorter
    return comment


def comment_on(old, new, *flags):
    old, new = (each if isinstance(each, WheelSpec) else WheelSpec(each) for each in (old, new))
    return wheelgate("check", *pair(old, new.but(version="1.1")), "--format=markdown", *flags).out


def classified(*minors):
    return tuple(f"Classifier: Programming Language :: Python :: 3.{minor}" for minor in minors)


def test_code_that_is_too_new_is_one_sentence_before_the_requirements():
    old = WheelSpec(requires_python=">=3.7", metadata=classified(7, 8, 9))
    files = {
        "pkg/__init__.py": "import importlib.metadata\nfrom pkg import a, b\n",
        "pkg/a.py": "Pair = tuple[int, int]\n",
        "pkg/b.py": "if (size := 1):\n    pass\n",
    }
    shown = unfolded(comment_on(old, old.but(files=files, requires=("loose",), metadata=classified(9))))
    assert "failed: 5 errors\n" in shown
    assert shown.count("needs Python") == shown.count("importlib") + shown.count("classifiers") + 1 == 1
    assert shown.index("The code needs Python 3.9, but `Requires-Python: >=3.7` allows 3.7.") < shown.index(
        "loose"
    )


def test_an_undeclared_import_on_the_same_line_is_no_matter_of_the_python():
    old = WheelSpec(requires_python=">=3.8")
    assert "imports `yaml`" in unfolded(
        comment_on(old, old.but(files={"pkg/__init__.py": "import tomllib, yaml\n"}))
    )


def test_an_optional_module_does_not_raise_the_python_that_the_code_needs():
    old = WheelSpec(requires_python=">=3.8", extras=("x",), requires=('numpy; extra == "x"',))
    files = {
        "pkg/__init__.py": "from pkg import a\nPair = tuple[int, int]\n",
        "pkg/a.py": "Row = list[int]\n",
        "pkg/optional.py": "import numpy\nfrom typing import Self\n",
    }
    assert "The code needs Python 3.9, but" in comment_on(old, old.but(files=files))


MODELS = {
    "pkg/__init__.py": "",
    "pkg/model/__init__.py": "",
    "pkg/model/kept.py": "class Kept: ...\n",
    "pkg/api/__init__.py": "",
    "pkg/api/jobs.py": "class Jobs:\n    def list(self): ...\n",
    "pkg/models.py": "__all__ = []\n",
}
ENDPOINT = {
    "pkg/model/query.py": "class Query:\n    def types(self):\n        from pkg.model.range import Range\n",
    "pkg/model/range.py": "class Range: ...\n",
    "pkg/model/answer.py": "class Answer: ...\n",
    "pkg/models.py": "from pkg.model.query import Query\nfrom pkg.model.range import Range\n"
    "__all__ = ['Query', 'Range']\n",
}
SEARCH = (
    "from pkg.model.answer import Answer\nfrom pkg.model.query import Query\n"
    "class Jobs:\n    def list(self): ...\n    def search(self, body: Query) -> 'Answer': ...\n"
)


@pytest.mark.parametrize(
    ("path", "gone"),
    [("pkg/api/jobs.py", "pkg.api.jobs.Jobs.search"), ("pkg/api/search.py", "pkg.api.search")],
)
def test_an_endpoint_with_its_models_and_their_re_exports_is_one_item(path, gone):
    shown = unfolded(comment_on(MODELS | ENDPOINT | {path: SEARCH}, MODELS))
    assert re.findall(r"(?m)^- .*", shown) == [
        f"- `{gone}` is gone, with the 3 modules that it used: `answer`, `query` and `range`."
    ]
    assert "errors with 1 cause\n" in shown


def test_a_module_that_the_endpoint_did_not_use_stands_apart():
    old = MODELS | ENDPOINT | {"pkg/api/jobs.py": SEARCH, "pkg/model/other.py": "class Other: ...\n"}
    assert "- The module `pkg.model.other` is gone." in unfolded(comment_on(old, MODELS))


def test_a_module_that_other_code_used_too_is_no_part_of_the_endpoint():
    old = (
        MODELS
        | ENDPOINT
        | {"pkg/api/jobs.py": SEARCH, "pkg/model/kept.py": "import pkg.model.answer\nclass Kept: ...\n"}
    )
    shown = unfolded(comment_on(old, MODELS))
    assert "- The module `pkg.model.answer` is gone." in shown and "used: `query` and `range`." in shown


def test_a_keyword_that_several_functions_lost_is_named():
    source = "def read(path, *, {0}=1): ...\nclass Stream:\n    def __init__(self, *, {0}=1): ...\n"
    shown = unfolded(
        comment_on({"pkg/a.py": source.format("verbatim")}, {"pkg/a.py": source.format("other")})
    )
    assert "passed: 1 warning\n" in shown
    assert re.search(
        "Calls can no longer pass `verbatim` to `a.(read` and `a.Stream|Stream` and `a.read)`", shown
    )


@pytest.mark.parametrize(
    ("needed", "actual", "level", "said"),
    [
        (
            "major",
            "minor",
            "warning",
            "A major version bump is usual for `route-changed`, but its lack does not block.",
        ),
        ("major", "minor", "error", "The change needs a major version bump."),
        ("major", "major", "warning", "The change needs a major version bump, which it has."),
        (
            "minor",
            "patch",
            "warning",
            "A minor version bump is usual for new features, but its lack does not block.",
        ),
    ],
)
@pytest.mark.parametrize("form", ["text", "markdown"])
def test_the_bump_agrees_with_the_verdict(needed, actual, level, said, form):
    route = finding("POST /jobs", "route-changed", level, bump="major")
    assert said in render(report(result(route, required_bump=needed, actual_bump=actual)), form)


def workspace(*flags):
    for number in range(20):
        files = {f"part{number}/__init__.py": "", f"part{number}/a.py": "def f(): ...\n"}
        spec = WheelSpec(files, name=f"part{number}", version=f"1.{number}.0")
        if number != 19:
            spec.write(Path("old"))
        changed = {f"part{number}/a.py": ""} if number < 12 else {}
        spec.but(version=f"1.{number}.1", files=files | changed).write(Path("new"))
    Path("wheelgate.yml").write_text("if-no-baseline: pass")
    return wheelgate("check", "new", "--baseline=old", LIBRARY, *flags).out


def test_a_workspace_is_counted_and_its_summary_names_projects():
    text = workspace()
    opening = text.splitlines()[:4]
    assert opening[:3] == [
        "20 wheels of 20 projects. No baseline for `part19`.",
        "",
        "12 errors: version-too-small",
    ]
    assert "(in `part0`) Other findings in `part1`, `part10`" in opening[3]
    assert "part18 1.18.0 → 1.18.1" in text
    comment = workspace("--format=markdown")
    assert ("part18" in unfolded(comment), "`part18 1.18.0` → `1.18.1`" in comment) == (False, True)


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_a_hundred_platform_wheels_take_no_more_room_than_one(form):
    warning = finding(severity="warning")
    results = [
        result(
            warning, tag=f"cp3{n}-abi3-win32", baseline_reason="as named" + f"; nearest to cp3{n}" * (n > 70)
        )
        for n in range(106)
    ]
    text = render(report(*results), form)
    assert len(text) < 700
    assert "(106 wheels)" in text and "as named; nearest to cp371 and 34 more;" in text


def test_wheels_of_one_project_with_other_baselines_say_which_they_are():
    older = result(tag="cp38-abi3-win32", baseline=wheel_info(version="0.9"))
    assert "pkg 0.9 → 1.1 (cp38-abi3-win32)" in render(report(result(), older), "text")


def test_a_new_base_requirement_is_named_once_and_its_extras_are_counted():
    old = WheelSpec(extras=[f"cloud{number}" for number in range(32)])
    new = old.but(requires=["ijson", *(f'ijson; extra == "{extra}"' for extra in old.extras)])
    comment = comment_on(old, new)
    assert comment.count("`ijson`") == comment.count("`ijson` added (base install and 32 extras)") == 1
    assert "cloud" not in comment


def test_a_renamed_folder_is_one_warning_though_files_are_edited_empty_or_alike():
    assets = {"app.css": "old", "empty.txt": "", "a/icon.svg": "<svg/>", "b/icon.svg": "<svg/>", "x.js": "x"}
    old = {"pkg/__init__.py": "", **{f"pkg/media/{name}": text for name, text in assets.items()}}
    new = {path.replace("media", "assets"): text.replace("old", "new") for path, text in old.items()}
    comment = comment_on(old, new)
    assert "passed: 1 warning\n" in comment
    assert "Files moved from `pkg/media/` to `pkg/assets/`." in unfolded(comment)
    assert "`pkg/media/a/icon.svg` moved to `pkg/assets/a/icon.svg`" in comment


def test_names_in_common_do_not_make_a_folder_renamed_or_its_loss_harmless():
    old = {"pkg/__init__.py": "", "pkg/templates/index.html": "a", "pkg/templates/base.html": "b"}
    comment = comment_on(old, {"pkg/__init__.py": "", "docs/index.html": "c", "docs/base.html": "d"})
    assert "failed: 2 errors" in comment and " moved " not in comment


def test_a_move_names_the_folder_that_went():
    old = {"pkg/__init__.py": "", "pkg/templates/index.html": "a", "pkg/templates/base.html": "b"}
    new = {path.replace("templates", "admin/templates"): text for path, text in old.items()}
    assert "Files moved from `pkg/templates/` to `pkg/admin/templates/`." in comment_on(old, new)


def test_release_notes_in_the_comment_repeat_no_finding():
    old = WheelSpec({"pkg/__init__.py": "def gone(): ...\n"})
    new = WheelSpec({"pkg/__init__.py": "def added(size): ...\n"}, requires=("tight==1",))
    notes = comment_on(old, new).partition("release notes")[2]
    assert ("`added`" in notes, "gone" in notes, "tight" in notes) == (True, False, False)
    Path("wheelgate.yml").write_text("rules: {dependency-changed: off}")
    assert "tight" in comment_on(old, new).partition("release notes")[2]


def test_errors_of_many_rules_get_a_line_each_in_order_of_harm():
    rules = ["dependency-unpinned", "module-removed", "migration-destructive", "import-missing"]
    comment = render(
        report(result(*(finding(f"subject{n}", rule) for n, rule in enumerate(rules)))), "markdown"
    )
    assert re.findall(r"1 error, `(.*?)`:\*\* `subject\d` is gone", unfolded(comment)) == rules[::-1]
    assert ("Put it back." in unfolded(comment), "Put it back." in comment) == (False, True)


def test_a_shortened_comment_keeps_a_line_on_each_rule():
    findings = [finding(f"pkg.m{n}", f"rule-{n % 8}", details=("x" * 300,)) for n in range(80)]
    comment = render_markdown(report(result(*findings)), limit=9000)
    assert re.findall(r"10 errors, `rule-(\d)`", unfolded(comment)) == list("01234567")


def test_the_deprecations_of_notices_are_not_told_of_the_warnings_that_they_stand_with():
    findings = [
        finding(f"{level}{n}", severity=level, cause=f"Cause {n}.", deprecated=level == "notice")
        for level in ("warning", "notice")
        for n in range(2)
    ]
    assert "deprecated" not in unfolded(render(report(result(*findings)), "markdown"))


def test_notices_are_unfolded_only_if_nothing_is_graver():
    notice = finding("small", severity="notice")
    assert "small" in unfolded(render(report(result(notice)), "markdown"))
    assert "small" not in unfolded(render(report(result(notice, finding(severity="warning"))), "markdown"))


def test_long_or_many_notes_are_folded():
    notes = ("Long. " * 100, *(f"Note {number}." for number in range(20)))
    comment = render(report(result(), notes=notes), "markdown")
    assert (unfolded(comment).count("Note "), comment.count("Note ")) == (6, 20)
    assert ("Long." in unfolded(comment), "Long." in comment) == (False, True)
