"""Measures how many of the steps in published migrations are understood.

    python -m benchmarks.migration_steps [--list] [WHEEL ...]

Every migration in each wheel is read. A step is one phrase of a migration's description, so a statement
that a loop or two branches repeat counts once. Exits 1 if any wheel is under the target.
"""

import argparse
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from wheelgate.checks.database.chains import chains_of
from wheelgate.checks.database.reading import read_chain
from wheelgate.checks.database.steps import Remark, Unread
from wheelgate.checks.database.wording import in_words
from wheelgate.settings import Settings
from wheelgate.wheel.archive import Wheel
from wheelgate.wheel.contents import Contents, FactCache

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.support.published import published

TARGET = 0.95
WHEELS = (
    "mlflow_skinny-3.18.2-py3-none-any.whl",
    "optuna-5.1.0-py3-none-any.whl",
    "wagtail-8.1.1-py3-none-any.whl",
    "litellm_proxy_extras-0.4.126.post2-py3-none-any.whl",
)


def steps_in(path: Path) -> Iterator[tuple[str, dict[str, bool]]]:
    """Each migration's phrases, and whether each is understood."""
    with closing(Wheel.open(path)) as wheel:
        contents = Contents(wheel, Settings(), FactCache())
        for chain in chains_of(contents):
            for name, reading in read_chain(contents, chain, {node.path for node in chain.nodes}).items():
                real = [step for step in reading.steps if not isinstance(step, Remark)]
                yield name, {in_words(step): not isinstance(step, Unread) for step in real}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("wheels", nargs="*", type=Path, help="wheel files (default: four published ones)")
    parser.add_argument("--list", action="store_true", help="print every description")
    options = parser.parse_args()
    shares = []
    for wheel in options.wheels or map(published, WHEELS):
        migrations = dict(steps_in(wheel))
        for name, phrases in migrations.items() if options.list else ():
            print(f"{name}: {'; '.join(phrases)}")
        verdicts = [understood for phrases in migrations.values() for understood in phrases.values()]
        shares.append(sum(verdicts) / len(verdicts) if verdicts else 1)
        tally = f"{sum(verdicts)} of {len(verdicts)} steps understood ({shares[-1]:.1%})"
        print(f"{wheel.name}: {len(migrations)} migrations, {tally}")
    return int(min(shares) < TARGET)


if __name__ == "__main__":
    sys.exit(main())
