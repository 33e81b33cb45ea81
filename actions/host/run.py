"""The host action's entry point. It runs the source beside it, which saves building a wheel in every job."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "src"))
    from wheelgate import workers
    from wheelgate.github.action import main

    workers.may_spawn = True
    raise SystemExit(main())
