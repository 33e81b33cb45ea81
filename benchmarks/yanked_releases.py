"""Counts the yanked releases in `yanked_releases.txt` whose cause an error or a warning names.

Run it as `python -m benchmarks.yanked_releases`. It prints those that are missed.
"""

import os
from pathlib import Path

import wheelgate

HERE = Path(__file__).parent


def main() -> None:
    os.chdir(HERE)  # No policy file lies here, so the defaults apply.
    lines = (HERE / "yanked_releases.txt").read_text().splitlines()
    rows = [line.split() for line in lines if not line.startswith("#")]
    named = 0
    for project, old, new, *label in rows:
        report = wheelgate.check(f"{project}=={new}", f"{project}=={old}")
        fired = {each.rule for each in report.findings if each.severity != "notice"}
        if label and fired & set(label[0].split(",")):
            named += 1
        else:
            print(project, new, *sorted(fired))
    print(f"{named} of {len(rows)} named")


if __name__ == "__main__":
    main()
