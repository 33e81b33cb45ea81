"""The findings that are to be fixed, and not waived."""

from wheelgate.model import Finding

# An error of these rules is a certain failure to install or import, which nobody intends.
DEFECTS = frozenset(
    {
        "import-missing",
        "import-cycle",
        "name-undefined",
        "entry-point-broken",
        "syntax-too-new",
        "feature-too-new",
        "source-invalid",
        "binary-mismatch",
        "library-missing",
        "install-failed",
        "import-failed",
    }
)


def is_defect(finding: Finding) -> bool:
    return finding.severity == "error" and finding.rule in DEFECTS
