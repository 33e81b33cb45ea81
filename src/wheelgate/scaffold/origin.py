"""What a workflow must write after `uses:` to get this very product."""

import json
import re
from importlib import metadata

PLACEHOLDER = "OWNER/wheelgate@v0"


def own_action() -> str:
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
