import json

import pytest

from wheelgate.scaffold.action_reference import PLACEHOLDER, action_reference

COMMIT = "0123456789" * 4


@pytest.mark.parametrize(
    ("url", "action"),
    [
        ("https://github.com/some-org/gate.git", f"some-org/gate@{COMMIT}"),
        ("ssh://git@github.com/some-org/gate", f"some-org/gate@{COMMIT}"),
        ("https://git.example.com/some-org/gate", PLACEHOLDER),
        ("file:///clones/gate", PLACEHOLDER),
    ],
)
def test_a_copy_installed_from_github_names_its_own_commit(url, action, tmp_path, monkeypatch):
    installed = tmp_path / "wheelgate-1.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Name: wheelgate\nVersion: 1\n")
    (installed / "direct_url.json").write_text(json.dumps({"url": url, "vcs_info": {"commit_id": COMMIT}}))
    monkeypatch.syspath_prepend(tmp_path)

    assert action_reference() == action
