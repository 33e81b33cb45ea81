"""Runs uv, and tells a package's fault from that of the index or the machine."""

import os
import re
import sys
from datetime import datetime
from pathlib import Path

from wheelgate.errors import WheelgateError
from wheelgate.execution.uv_config import uv_config
from wheelgate.execution.variables import for_other_code, for_own_build, for_tools
from wheelgate.execution.workspace import Finished, Workspace
from wheelgate.plaintext import shorten
from wheelgate.redaction import redact

STEP_SECONDS = 900

# uv exits 1 for these too, as it does for a requirement that cannot be met.
_INDEX_FAULT = re.compile(
    r"(?m)^(?:hint: An index .*\b40[13] .*|warning: .* is missing an upload date"
    r"|\s*cause: (?:HTTP status|Failed to fetch|Request failed|Hash mismatch|.*No space left).*)"
)


class PackageError(WheelgateError):
    """A package cannot be resolved, built or installed. `output` is all that uv said."""

    def __init__(self, output: str) -> None:
        super().__init__(_summary(output))
        self.output = output


class Uv:
    """It runs outside the project, whose own overrides and constraints no user of the wheel has."""

    def __init__(
        self,
        workspace: Workspace,
        index_url: str,
        before: datetime | None,
        *,
        is_own_build: bool = False,
    ) -> None:
        try:
            from uv import find_uv_bin
        except ImportError:
            raise WheelgateError(
                "probing and building need uv; install wheelgate with its extra, as `wheelgate[probe]`"
            ) from None
        self._program = find_uv_bin()
        self._workspace = workspace
        self._for_tools = _with_settings(for_tools(), workspace)
        self._config: list[str] = []
        if is_own_build:
            # A file of ours would keep uv from reading the project's own settings.
            indexes = {"UV_DEFAULT_INDEX": index_url} if index_url else {}
            self._for_packages = _with_settings(for_own_build() | indexes, workspace)
            if more := os.environ.get("PIP_EXTRA_INDEX_URL"):
                self._for_packages.setdefault("UV_EXTRA_INDEX_URL", more)
        else:
            self._for_packages = _with_settings(for_other_code(), workspace)
            (path := workspace.new_folder() / "uv.toml").write_text(uv_config(index_url), encoding="utf-8")
            self._config = [f"--config-file={path}"]
        self._dated = ("--exclude-newer", before.isoformat()) if before else ()
        # For a user who wants to resolve as this does.
        self.options = (*(("--default-index", redact(index_url)) if index_url else ()), *self._dated)

    def installed_pythons(self) -> set[tuple[int, int]]:
        """Final releases of CPython."""
        listed = self._run(self._for_tools, "python", "list", "--only-installed").output
        return {(3, int(minor)) for minor in re.findall(r"(?m)^cpython-3\.(\d+)\.\d+-", listed)}

    def create_environment(self, python: str, folder: Path) -> None:
        """uv downloads a Python that the machine lacks, unless it is told not to."""
        finished = self._run(self._for_tools, "venv", "--quiet", "--no-project", "--python", python, folder)
        if finished.code:
            raise WheelgateError(
                f"cannot get Python {python}; install it, or choose others with --python or probe.pythons. "
                f"uv says: {_summary(self._public(finished.output))}"
            )

    def install(self, environment: Path, *arguments: str | Path) -> None:
        """Raises PackageError if the packages are at fault.

        uv's date holds for build tools too. A release that does not build with those of its day gets today's.
        """
        command: list[str | Path] = ["pip", "install", "--python", environment]
        built: set[str] = set()
        while True:
            try:
                return self._run_on_packages(*command, *self._dated, *arguments)
            except PackageError as error:
                found = re.search(r"Failed to (?:download and )?build `([\w.-]+==[^`]+)`", error.output)
                if not (self._dated and found) or found[1] in built:
                    raise
                built.add(found[1])
                self._run_on_packages(*command, "--no-deps", found[1])

    def build_wheel(self, source: Path, python: Path | None = None) -> Path:
        """From a project folder or an sdist. Raises PackageError if that is at fault."""
        folder = self._workspace.new_folder()
        chosen = [f"--python={python}"] if python else []
        self._run_on_packages("build", "--wheel", "--out-dir", folder, *chosen, source.absolute())
        return next(folder.glob("*.whl"))

    def _run_on_packages(self, *arguments: str | Path) -> None:
        finished = self._run(self._for_packages, *self._config, *arguments)
        if not finished.code:
            return
        output = self._public(finished.output)
        if fault := _INDEX_FAULT.search(output):
            said = _summary(output) if "cause:" in fault[0] else fault[0].partition(": ")[2]
            raise WheelgateError(f"cannot get packages from the index; uv says: {said}")
        # uv exits 2 on a file that a wheel or an sdist lacks, and otherwise only on faults of its own.
        if finished.code != 1 and not re.search(r"(?m)^error: Failed to (?:install|build|extract)", output):
            raise WheelgateError(f"uv failed: {_summary(output)}")
        raise PackageError(output)

    def _run(self, variables: dict[str, str], *arguments: str | Path) -> Finished:
        command = [self._program, "--color=never", "--no-progress", *arguments]
        finished = self._workspace.run(command, variables, self._workspace.root, STEP_SECONDS)
        if finished.code is None:
            last = self._public(finished.output).strip().rpartition("\n")[2].strip()
            raise WheelgateError(f"uv did not finish in {STEP_SECONDS} s; it last said: {shorten(last, 200)}")
        return finished

    def _public(self, output: str) -> str:
        """Without credentials and temporary folders."""
        root = self._workspace.root
        folders = "|".join(map(re.escape, (root.as_uri(), str(root))))
        return redact(re.sub(rf"(?:{folders})[/\\]\w+[/\\]?", "", output))


def _with_settings(variables: dict[str, str], workspace: Workspace) -> dict[str, str]:
    if os.environ.get("PIP_EXTRA_INDEX_URL"):
        variables.setdefault("UV_INDEX_STRATEGY", "unsafe-best-match")
    # uv runs in another folder.
    if certificates := variables.get("PIP_CERT") or variables.get("REQUESTS_CA_BUNDLE"):
        variables.setdefault("SSL_CERT_FILE", os.path.abspath(certificates))
    for name in filter(variables.get, ("NETRC", "UV_CONFIG_FILE")):
        variables[name] = os.path.abspath(os.path.expanduser(variables[name]))
    # The Python that runs us is one to probe with, even if no shell would find it.
    variables["PATH"] = os.pathsep.join(
        [*os.get_exec_path(), os.path.dirname(os.path.realpath(sys.executable))]
    )
    return variables | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(workspace.root))


def _summary(output: str) -> str:
    """uv's error and its causes on one line. Of a failed build, the last thing that the backend said."""
    before, mark, error = f"\n{output}".rpartition("\nerror: ")
    error = error.partition("\nhint: ")[0]
    if "The build backend returned an error" in error:
        # `uv pip` quotes the backend after its own error, and `uv build` lets it write before.
        said = error if re.search(r"\[std(?:err|out)\]", error) else before
        error = error.partition("\n")[0] + ": " + said.strip().rpartition("\n")[2]
    return shorten(" ".join(re.sub(r"\n\s*cause:", ":", error if mark else output).split()), 800)
