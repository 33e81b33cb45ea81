"""Builds reports directly, for tests of what renders and merges them."""

from wheelgate.model import ChangeSummary, ComparisonResult, Finding, Report, WheelInfo
from wheelgate.policy.verdict import judged


def finding(subject="pkg.gone", rule="module-removed", severity="error", **fields):
    defaults = {"status": "active", "fingerprint": "0123456789abcdef", "message": f"`{subject}` is gone."}
    defaults |= {"effect": "Imports of it fail.", "fix": "Put it back."}
    return Finding(rule=rule, severity=severity, subject=subject, **defaults | fields)


def wheel_info(name="pkg", version="1.1", tag="py3-none-any", **fields):
    filename = f"{name}-{version}-{tag}.whl"
    return WheelInfo(
        name=name, version=version, filename=filename, sha256="0" * 64, source=filename, **fields
    )


def result(*findings, name="pkg", tag="py3-none-any", **fields):
    defaults = {"baseline": wheel_info(name, "1.0", tag), "candidate": wheel_info(name, "1.1", tag)}
    return ComparisonResult(
        findings=findings, **defaults | {"changes": ChangeSummary(files_changed=2)} | fields
    )


def report(*results, **fields):
    return judged(Report(verdict="pass", comparisons=results, **fields))
