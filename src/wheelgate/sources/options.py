"""How to reach remote sources."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True)
class SourceOptions:
    index_url: str | None = field(default=None, repr=False)
    index_username: str | None = field(default=None, repr=False)
    index_password: str | None = field(default=None, repr=False)
    github_token: str | None = field(default=None, repr=False)
    # Only baselines published before this moment count.
    before: datetime | None = None
