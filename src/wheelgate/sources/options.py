"""How to reach remote sources."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from wheelgate.redaction import remember_index
from wheelgate.wheel.archive import Wheel


@dataclass(frozen=True)
class SourceOptions:
    index_url: str | None = field(default=None, repr=False)
    index_username: str | None = field(default=None, repr=False)
    index_password: str | None = field(default=None, repr=False)
    github_token: str | None = field(default=None, repr=False)
    # Only baselines published before this moment count.
    before: datetime | None = None
    # Whether `build:` and `git:` are allowed, which run the project's code.
    may_build: bool = False
    # The wheels that stand for sdists, which only a probe has.
    built: Mapping[Path, Wheel] = field(default_factory=dict)
    # The run was given no secrets, as Dependabot's is not, so an index may be hiding its projects.
    lacks_secrets: bool = False

    @property
    def chosen_index(self) -> str:
        """The index's address, else pip's. Empty for the default index."""
        return (self.index_url or os.environ.get("PIP_INDEX_URL", "")).strip()

    def __post_init__(self) -> None:
        remember_index(self.index_url)
