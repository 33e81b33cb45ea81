"""griffe is an independent reader of the same wheels: what it finds, we find too, or we know why not."""

import zipfile

import griffe
import pytest

from tests.support.comparing import compared
from tests.support.published import nightly
from wheelgate.rules.registry import all_rules

API_RULES = ("module-removed", "export-removed", "name-removed", "signature-changed")
CLICK = "a Click command: Click supplies its arguments"
FASTAPI = "a FastAPI route: FastAPI supplies its arguments"

# The baseline, the candidate, how many breakages griffe lists, and the subjects that we leave out.
PAIRS = [
    (20250513, 20250514, 12, {}),
    (20250709, 20250710, 3, {}),
    (20250904, 20250906, 2, {}),
    (20250925, 20250927, 12, {"sky.client.cli.command.local_up": CLICK}),
    (
        20251019,
        20251021,
        13,
        {
            "sky.client.cli.command.api_cancel": CLICK,
            "sky.client.cli.command.logs": CLICK,
            "sky.server.server.provision_logs": FASTAPI,
        },
    ),
]
# griffe does not mind a function turning async.
ONLY_OURS = {"sky.server.requests.requests.clean_finished_requests_with_retention"}


def loaded(wheel, unchanged, folder):
    """Unchanged modules are left out to save time. griffe lists as many breakages either way."""
    with zipfile.ZipFile(wheel) as archive:
        sources = [name for name in archive.namelist() if name.endswith(".py")]
        archive.extractall(folder, [name for name in sources if name not in unchanged or "/__init__" in name])
    return griffe.load("sky", search_paths=[folder], allow_inspection=False)


@pytest.mark.published
@pytest.mark.parametrize(("baseline", "candidate", "breakages", "left_out"), PAIRS)
def test_we_find_what_griffe_finds(tmp_path, baseline, candidate, breakages, left_out):
    wheels = nightly(baseline), nightly(candidate)
    with compared(*wheels) as comparison:
        ours = {each.subject for rule in API_RULES for each in all_rules()[rule].check(comparison)}
        packages = [loaded(wheel, comparison.unchanged, tmp_path / wheel.stem) for wheel in wheels]

    theirs = [each.obj.path for each in griffe.find_breaking_changes(*packages)]

    assert len(theirs) == breakages
    assert set(theirs) - ours == set(left_out)
    assert ours - set(theirs) <= ONLY_OURS
