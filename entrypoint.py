"""The container action's entry point."""

from wheelgate.github.action import main

if __name__ == "__main__":
    raise SystemExit(main())
