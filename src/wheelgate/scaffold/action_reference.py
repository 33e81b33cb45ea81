"""The `uses:` value with which a workflow runs this version of wheelgate."""

import json
import re
from importlib import metadata

PLACEHOLDER = "OWNER/wheelgate@v0"


def action_reference() -> str:
    """The repository and commit that pip installed this copy from, if that was GitHub."""
    try:
        origin = json.loads(metadata.distribution("wheelgate").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return PLACEHOLDER
    address = re.fullmatch(
        r"\w+://(?:[^/]*@)?github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?", origin.get("url", "")
    )
    commit = origin.get("vcs_info", {}).get("commit_id")
    return f"{address[1]}@{commit}" if address and commit else PLACEHOLDER
