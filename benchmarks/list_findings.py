"""Prints the errors and warnings on a list of healthy releases, to be read for false alarms.

Run it as `python -m benchmarks.list_findings LIST [RULE...]`. Each line of the list has a project and versions.
"""

import os
import sys
from pathlib import Path

from benchmarks.false_alarms import HERE, findings

if __name__ == "__main__":
    lines, rules = Path(sys.argv[1]).read_text().splitlines(), sys.argv[2:]
    os.chdir(HERE)  # No policy file lies here, so the defaults apply.
    for project, *versions in (line.split() for line in lines if not line.startswith("#")):
        for _, finding in findings(project, versions):
            if finding.rule in (rules or [finding.rule]):
                print(finding.severity, finding.rule, finding.subject, finding.message)
