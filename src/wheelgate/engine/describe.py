"""What a report says about the wheels themselves, beside its findings."""

from datetime import UTC, datetime

from wheelgate.checks.dependencies.changes import requirement_changes
from wheelgate.dates import day_in_version
from wheelgate.model import ChangeSummary, WheelInfo
from wheelgate.plaintext import encodable
from wheelgate.rules.comparison import Comparison
from wheelgate.sources.found import Found
from wheelgate.wheel.metadata import metadata_of


def wheel_info(found: Found) -> WheelInfo:
    metadata = metadata_of(found.wheel)
    dated = found.published or day_in_version(metadata.version)
    return WheelInfo(
        name=metadata.name,
        version=metadata.version,
        filename=encodable(found.wheel.filename),
        sha256=found.wheel.sha256,
        source=encodable(found.source),
        size=found.wheel.size,
        verified=found.verified,
        published=found.published,
        age_days=max(0, (datetime.now(UTC) - dated).days) if dated else None,
    )


def change_summary(comparison: Comparison) -> ChangeSummary:
    return ChangeSummary(
        files_added=len(comparison.added),
        files_removed=len(comparison.removed),
        files_changed=len(comparison.changed),
        files_unchanged=len(comparison.unchanged),
        requirements=tuple(change.summary for change in requirement_changes(comparison)),
    )
