"""The version bump that a change needs."""

from wheelgate.model import BUMPS, Bump, ComparisonResult


def required_bump(result: ComparisonResult) -> Bump | None:
    """Waived and inherited findings count, since users meet those too. A probe alone sees too little to say."""
    if result.probe and result.probe.alone:
        return None
    needs: set[Bump | None] = {finding.bump for finding in result.findings}
    if any(note.section in ("added", "deprecated") for note in result.release_notes):
        needs.add("minor")
    return next((bump for bump in BUMPS if bump in needs), "patch")
