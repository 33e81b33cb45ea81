"""Source trees and sdists. They bring their own backend, so that a build needs no index."""

import io
import tarfile
from dataclasses import dataclass, field

from tests.support.index import Upload
from tests.support.wheels import WheelSpec

PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import base64, hashlib, pathlib, zipfile

def build_wheel(folder, config_settings=None, metadata_directory=None):
    version = pathlib.Path("VERSION").read_text()
    pathlib.Path("build").mkdir()
    name, info = f"pkg-{version}-py3-none-any.whl", f"pkg-{version}.dist-info"
    with zipfile.ZipFile(pathlib.Path(folder, name), "w") as wheel:
        for path in pathlib.Path("pkg").rglob("*.*"):
            wheel.write(path)
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\\nName: pkg\\nVersion: {version}\\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        record = f"{info}/RECORD,,\\n"
        for each in wheel.infolist():
            digest = base64.urlsafe_b64encode(hashlib.sha256(wheel.read(each)).digest()).decode().rstrip("=")
            record += f"{each.filename},sha256={digest},{each.file_size}\\n"
        wheel.writestr(f"{info}/RECORD", record)
    return name
"""


def upload(index, sdist, filename=None, time=None):
    index.uploads[filename or sdist.filename] = Upload(sdist.content(), {}, time, False)


def project(files, version="1.0"):
    return {"pyproject.toml": PYPROJECT, "backend.py": BACKEND, "VERSION": version, **files}


@dataclass(frozen=True)
class SdistSpec:
    """`without` names files of the project that the sdist leaves out."""

    files: dict = field(default_factory=lambda: {"pkg/__init__.py": ""})
    version: str = "1.0"
    without: tuple = ()

    @property
    def filename(self):
        return f"pkg-{self.version}.tar.gz"

    @property
    def wheel(self):
        return WheelSpec(self.files, version=self.version)

    def content(self):
        stream = io.BytesIO()
        info = f"Metadata-Version: 2.1\nName: pkg\nVersion: {self.version}\n"
        with tarfile.open(fileobj=stream, mode="w:gz") as archive:
            for name, text in {**project(self.files, self.version), "PKG-INFO": info}.items():
                member = tarfile.TarInfo(f"pkg-{self.version}/{name}")
                member.size, member.mtime = len(text), 10**9
                if name not in self.without:
                    archive.addfile(member, io.BytesIO(text.encode()))
        return stream.getvalue()

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / self.filename).write_bytes(self.content())
        return folder / self.filename
