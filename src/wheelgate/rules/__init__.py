"""The rules, one file per family. A rule is a function from a comparison to violations."""
