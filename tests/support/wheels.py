"""Builds small wheels for tests."""

import base64
import csv
import hashlib
import io
import textwrap
import zipfile
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class WheelSpec:
    """Text in `files` is dedented. A path may start with `.dist-info/` or `.data/`, which gain the version."""

    files: dict = field(default_factory=lambda: {"pkg/__init__.py": ""})
    name: str = "pkg"
    version: str = "1.0"
    tag: str = "py3-none-any"
    requires: tuple = ()
    extras: tuple = ()
    requires_python: str | None = None
    metadata: tuple = ()
    # Applied after RECORD is written, so that the two disagree. None deletes the file.
    tampered: dict = field(default_factory=dict)

    def but(self, **changes):
        return replace(self, **changes)

    @property
    def stem(self):
        return f"{self.name.replace('-', '_')}-{self.version}"

    @property
    def filename(self):
        return f"{self.stem}-{self.tag}.whl"

    def members(self):
        """Contents by archive name, RECORD included."""
        generated = {".dist-info/METADATA": self._metadata(), ".dist-info/WHEEL": self._wheel_file()}
        members = self._archived({**generated, **self.files})
        record = io.StringIO()
        rows = csv.writer(record, lineterminator="\n")
        for name, content in members.items():
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
            rows.writerow([name, f"sha256={digest}", len(content)])
        rows.writerow([f"{self.stem}.dist-info/RECORD", "", ""])
        members[f"{self.stem}.dist-info/RECORD"] = record.getvalue().encode()
        members.update(self._archived(self.tampered))
        return {name: content for name, content in members.items() if content is not None}

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        return write_zip(folder / self.filename, self.members())

    def _archived(self, files):
        return {
            (self.stem + path if path.startswith((".dist-info/", ".data/")) else path): (
                textwrap.dedent(content).encode() if isinstance(content, str) else content
            )
            for path, content in files.items()
        }

    def _metadata(self):
        lines = ["Metadata-Version: 2.1", f"Name: {self.name}", f"Version: {self.version}"]
        lines += [f"Requires-Python: {self.requires_python}"] if self.requires_python else []
        lines += [f"Provides-Extra: {extra}" for extra in self.extras]
        lines += [f"Requires-Dist: {requirement}" for requirement in self.requires]
        return "\n".join([*lines, *self.metadata, ""]).encode()

    def _wheel_file(self):
        pythons, abis, platforms = (part.split(".") for part in self.tag.split("-")[-3:])
        tags = "".join(f"Tag: {p}-{a}-{o}\n" for p in pythons for a in abis for o in platforms)
        return f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\n{tags}".encode()


def write_zip(path, members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return path
