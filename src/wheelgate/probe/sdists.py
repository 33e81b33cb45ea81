"""Builds the sdists among the candidates, and the baseline's where that tells whose fault a failure is."""

import io
import sys
import zipfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from packaging.utils import parse_sdist_filename

from wheelgate.checks.probe.sdists import lacking_files
from wheelgate.execution.uv import PackageError, Uv
from wheelgate.execution.workspace import Workspace
from wheelgate.probe.environment import Environment
from wheelgate.probe.pythons import claimed_ends, fits, request_for
from wheelgate.probe_results import SdistBuild, SdistTrial
from wheelgate.rules.comparison import Comparison
from wheelgate.settings import Settings
from wheelgate.sources.available_wheels import name_of
from wheelgate.sources.found import Found, Pair
from wheelgate.sources.sdist import pkg_info, sdist_digest, sdists_in
from wheelgate.wheel.archive import Wheel
from wheelgate.wheel.contents import Contents, FactCache
from wheelgate.wheel.pythons import dotted


class Sdists:
    def __init__(
        self,
        workspace: Workspace,
        uv: Uv,
        settings: Settings,
        progress: Callable[[str], None],
        cleanup: ExitStack,
        candidates: Sequence[Path],
    ) -> None:
        self._workspace = workspace
        self._uv = uv
        self._settings = settings
        self._progress = progress
        self._cleanup = cleanup
        self._candidates = candidates
        self._builds: dict[Path, tuple[Wheel, SdistBuild]] = {}
        self._from_index: dict[str, SdistBuild | None] = {}

    def wheel_of(self, sdist: Path) -> Wheel:
        """It has the sdist's name and digest. If the build fails, it holds nothing but metadata."""
        return self._build(sdist)[0]

    def is_unbuilt(self, wheel: Wheel) -> bool:
        return any(built is wheel and build.error for built, build in self._builds.values())

    def trials(self, pair: Pair, comparison: Comparison) -> list[SdistTrial]:
        trials = []
        for sdist in self._candidates:
            if _is_sdist_of(sdist, pair.candidate.wheel):
                build = self._build(sdist)[1]
                is_faulty = build.error or lacking_files(comparison.new, build)
                trials.append(
                    SdistTrial(build, self._of_baseline(pair.baseline, build) if is_faulty else None)
                )
        return trials

    def _build(self, sdist: Path) -> tuple[Wheel, SdistBuild]:
        if sdist not in self._builds:
            digest = sdist_digest(sdist)
            wheel = self._cleanup.enter_context(closing(Wheel(sdist.name, _metadata_only(sdist), digest)))
            python, error = self._python_for(wheel), ""
            self._progress(f"building {sdist.name} on Python {python}")
            try:
                built = self._uv.build_wheel(sdist, self._environment(python).folder)
                wheel = self._cleanup.enter_context(closing(Wheel(sdist.name, built.open("rb"), digest)))
            except PackageError as failure:
                error = str(failure)
            self._builds[sdist] = (
                wheel,
                SdistBuild(str(sdist), python, error, frozenset(wheel.members), digest),
            )
        return self._builds[sdist]

    def _of_baseline(self, baseline: Found, like: SdistBuild) -> SdistBuild | None:
        """It is only taken from where the baseline came from: the index may have a stranger's of that name."""
        if (path := Path(baseline.source)).is_file():
            beside = (each for each in sdists_in(str(path.parent)) if _is_sdist_of(each, baseline.wheel))
            return next((self._build(each)[1] for each in beside), None)
        name = name_of(baseline.wheel)
        if baseline.source != f"{name.project}=={name.version}":
            return None
        if baseline.source not in self._from_index:
            self._from_index[baseline.source] = self._build_from_index(baseline.source, like.python)
        return self._from_index[baseline.source]

    def _build_from_index(self, pin: str, python: str) -> SdistBuild | None:
        self._progress(f"building the sdist of {pin} on Python {python}")
        environment = self._environment(python)
        try:
            self._uv.install(environment.folder, "--no-deps", f"--no-binary={pin.partition('=')[0]}", pin)
        except PackageError as error:
            return SdistBuild(pin, python, str(error)) if str(error).startswith("Failed to") else None
        site = environment.site
        return SdistBuild(
            pin, python, "", frozenset(each.relative_to(site).as_posix() for each in site.rglob("*"))
        )

    def _python_for(self, wheel: Wheel) -> str:
        contents, running = Contents(wheel, self._settings, FactCache()), dotted(sys.version_info[:2])
        fitting = [each for each in self._settings.probe.pythons or [running] if fits(contents, each)]
        return (fitting or claimed_ends(contents, self._uv.installed_pythons) or [running])[-1]

    def _environment(self, python: str) -> Environment:
        return Environment(self._workspace, self._uv, request_for(python), self._settings.probe.timeout)


def _is_sdist_of(sdist: Path, wheel: Wheel) -> bool:
    return sdist.name == wheel.filename or parse_sdist_filename(sdist.name) == name_of(wheel)[:2]


def _metadata_only(sdist: Path) -> io.BytesIO:
    project, version = parse_sdist_filename(sdist.name)
    folder, stream = f"{project.replace('-', '_')}-{version}.dist-info", io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        bare = f"Metadata-Version: 2.1\nName: {project}\nVersion: {version}\n".encode()
        archive.writestr(f"{folder}/METADATA", pkg_info(sdist) or bare)
        archive.writestr(f"{folder}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{folder}/RECORD", "")
    return stream
