"""What is folded, and above all what is not."""

import pytest

from tests.support.diffing import changed_lines, diffed, files_of, minified
from tests.support.wheels import WheelSpec
from wheelgate.diff.build_ids import BuildIds, ids_in

OLD_ID, NEW_ID = "Qx7-kP2mZr9TbVw4LsHd1", "aB3dE5gH7jK9mN1pQ2sTu"


def site(build_id, bundle_hash, *, script="", title="Home"):
    bundle = f"static/app-{bundle_hash}.js"
    page = f'<script src="{bundle}"></script>{"<p></p>" * 80}<h1>{title}</h1>{{"buildId":"{build_id}"}}'
    return {bundle: minified(script), f"static/{build_id}/routes.js": f'load("{bundle}")', "index.html": page}


def folds(diff):
    return {path: (file.noise, file.rebuilt) for path, file in files_of(diff).items()}


def metadata_diff(tmp_path, old, new, **fields):
    return diffed(tmp_path, WheelSpec(requires=old, **fields), WheelSpec(requires=new, **fields)).files[0]


@pytest.mark.parametrize(
    ("path", "ids"),
    [
        ("s/chunks/1121-d0782b9251f0fcd3.js", ["d0782b9251f0fcd3"]),
        ("s/main.3f2a9c1b.chunk.css.map", ["3f2a9c1b"]),
        ("s/main.0a1b2c.js", ["0a1b2c"]),
        ("s/facade.js", []),
        ("s/4614e06482d7309e.css", ["4614e06482d7309e"]),
        ("assets/index-BxT9-a3Q.js", ["BxT9-a3Q"]),
        ("assets/index-DiwrgTdA.js.map", ["DiwrgTdA"]),
        (f"_next/static/{OLD_ID}/a.js", [OLD_ID]),
        ("_next/static/nightly/_buildManifest.js", ["nightly"]),
        ("s/jquery-3.6.0.min.js", []),
        ("s/app-settings.js", []),
        ("s/app-DataGrid.js", []),
        ("s/UserProfilePages/index.js", []),
        ("data/prices-20250925.json", []),
        ("versions/3f2a9c1b7d4e_add_users.py", []),
    ],
)
def test_ids_in_paths(path, ids):
    assert ids_in(path) == ids


def test_a_rebuilt_site_is_folded(tmp_path):
    assert folds(diffed(tmp_path, site(OLD_ID, "0a1b2c3d4e"), site(NEW_ID, "0a1f9e8d7c"))) == {
        "static/app-0a1f9e8d7c.js": ("bundles", False),
        f"static/{NEW_ID}/routes.js": ("build-folders", False),
        "index.html": ("pages", False),
    }


def test_a_change_inside_a_bundle_is_counted_and_kept(tmp_path):
    diff = diffed(tmp_path, site(OLD_ID, "0a1b2c3d4e"), site(NEW_ID, "9f8e7d6c5b", script="track()"))
    bundle = files_of(diff)["static/app-9f8e7d6c5b.js"]
    assert (bundle.noise, bundle.rebuilt) == ("bundles", True)
    assert "track()" in changed_lines(bundle)[1]


def test_a_page_with_a_real_change_is_shown_at_that_change(tmp_path):
    diff = diffed(tmp_path, site(OLD_ID, "0a1b2c3d4e"), site(NEW_ID, "9f8e7d6c5b", title="Sign in"))
    page = files_of(diff)["index.html"]
    old, new = changed_lines(page)
    assert (page.noise, page.long_lines) == (None, 2)
    assert "<h1>Home</h1>" in old
    assert "<h1>Sign in</h1>" in new
    assert len(new) < 200


def test_a_readable_file_with_a_hash_in_its_name_is_shown(tmp_path):
    diff = diffed(
        tmp_path, {"site.0a1b2c3d4e5f.css": "a {}\nb {}\n"}, {"site.9f8e7d6c5b4a.css": "a {}\nc {}\n"}
    )
    (file,) = files_of(diff).values()
    assert (file.change, file.noise, changed_lines(file)) == ("renamed", None, ["-b {}", "+c {}"])


def test_a_hash_that_reads_like_a_word_is_known_by_its_predecessor(tmp_path):
    diff = diffed(tmp_path, site(OLD_ID, "BxT9-a3Q"), site(NEW_ID, "Dolphins"))
    assert {noise for noise, _ in folds(diff).values()} == {"bundles", "build-folders", "pages"}


def test_a_bundle_too_small_for_long_lines_is_folded_all_the_same(tmp_path):
    old, new = (
        {f"a.{id}.js": f"f({id!r},{n})\n//# sourceMappingURL=a.map"}
        for n, id in enumerate(("0a1b2c3d", "9f8e7d6c"))
    )
    assert folds(diffed(tmp_path, old, new)) == {"a.9f8e7d6c.js": ("bundles", True)}


def test_a_new_bundle_is_listed(tmp_path):
    old = site(OLD_ID, "0a1b2c3d4e")
    (file,) = files_of(diffed(tmp_path, old, {**old, "static/extra-5a6b7c8d9e.js": minified("x")})).values()
    assert (file.change, file.noise, file.long_lines) == ("added", None, 1)


def test_a_hash_that_names_no_file_is_a_real_change(tmp_path):
    old = {**site(OLD_ID, "0a1b2c3d4e"), "pins.json": '{"sha": "1111aaaa2222"}'}
    new = {**site(NEW_ID, "9f8e7d6c5b"), "pins.json": '{"sha": "3333bbbb4444"}'}
    assert folds(diffed(tmp_path, old, new))["pins.json"] == (None, False)


def test_python_is_never_folded_as_a_page(tmp_path):
    old = {**site(OLD_ID, "0a1b2c3d4e"), "pkg/ui.py": f"BUILD = '{OLD_ID}'\n"}
    new = {**site(NEW_ID, "9f8e7d6c5b"), "pkg/ui.py": f"BUILD = '{NEW_ID}'\n"}
    assert folds(diffed(tmp_path, old, new))["pkg/ui.py"] == (None, False)


def test_ids_of_different_lengths_keep_the_texts_in_step():
    ids = BuildIds(["a-0a1b2c3d.js"], ["a-9f8e7d6c5b4a.js"])
    assert ids.first_difference("x0a1b2c3d, 0a1b2c3d", "x9f8e7d6c5b4a, 9f8e7d6c5b4a") is None
    assert ids.first_difference("0a1b2c3d, a", "9f8e7d6c5b4a, b") == (10, 14)


@pytest.mark.parametrize(("length", "folded"), [(500, 0), (501, 1)])
def test_lines_fold_above_500_characters(tmp_path, length, folded):
    file = files_of(diffed(tmp_path, {"a.txt": "a\n"}, {"a.txt": f"b\n{'x' * length}\n"}))["a.txt"]
    assert file.long_lines == folded
    assert changed_lines(file)[:2] == ["-a", "+b"]
    assert changed_lines(file)[2].endswith("… [501 characters]" if folded else "x")


def test_a_migration_is_never_cut_short(tmp_path):
    statement = f"ALTER TABLE t {'ADD c int, ' * 60}DROP COLUMN kept;"
    (file,) = files_of(diffed(tmp_path, {}, {"pkg/migrations/V2__wide.sql": statement})).values()
    assert changed_lines(file) == [f"+{statement}"]


def test_reordered_requirements_are_counted_and_not_shown(tmp_path):
    file = metadata_diff(tmp_path, ("a", "b", "c", "d"), ("d", "a", "c", "b"))
    assert (file.reordered_lines, changed_lines(file)) == (2, ["-Version: 1.0", "+Version: 1.1"])


def test_a_requirement_that_changed_as_it_moved_stands_beside_its_old_form(tmp_path):
    others = tuple("abcdefghij")
    file = metadata_diff(tmp_path, ("pin", *others, "gone"), ("new", *reversed(others), "pin==1"))
    assert [line.replace("Requires-Dist: ", "") for line in changed_lines(file) if "Requires" in line] == [
        *("+new", "-gone"),
        *("-pin", "+pin==1"),
    ]


def test_requirements_quoted_in_the_description_are_ordinary_text(tmp_path):
    old = WheelSpec(metadata=("", "Requires-Dist: a", "Requires-Dist: b"))
    file = diffed(tmp_path, old, old.but(metadata=("", "Requires-Dist: b", "Requires-Dist: a"))).files[0]
    assert (file.reordered_lines, file.lines_added) == (0, 2)


def test_record_is_folded_when_it_only_follows_the_files(tmp_path):
    assert diffed(tmp_path, {"a.py": "1\n"}, {"a.py": "2\n", "b.py": ""}).files[1].noise == "record"


@pytest.mark.parametrize("tampered", [{"a.py": "1\n", "b.py": "1\n"}, {"a.py": "1\n", "b.py": None}])
def test_record_is_shown_when_a_row_changes_without_its_file(tmp_path, tampered):
    old = {path: content for path, content in tampered.items() if content}
    record = diffed(tmp_path, old, WheelSpec(files={"a.py": "1\n", "b.py": "2\n"}, tampered=tampered)).files[
        1
    ]
    assert record.noise is None
    assert any(line.startswith("+b.py,") for line in changed_lines(record))
