"""Builds the Dockerfile with buildah. Run as a module, it measures the build.

The official base image is not pulled. Its stand-in is a minimal Debian with the same Python version in
/usr/local and no compiler, made from the parts that .ci/install-rig leaves in .rig/.
"""

import json
import os
import statistics
import tempfile

from tests.rig.commands import run
from tests.support.workflows import ROOT

PARTS = ROOT / ".rig"
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
BASE, IMAGE = "localhost/stand-in", "localhost/wheelgate"


class Images:
    """A private image store in `folder`."""

    def __init__(self, folder):
        def store(driver):
            places = [f"--root={folder}/{driver}/root", f"--runroot={folder}/{driver}/run"]
            return ["buildah", *places, f"--storage-driver={driver}"]

        # vfs works anywhere, but copies the whole image at every step.
        overlay = [*store("overlay"), "--storage-opt=overlay.skip_mount_home=true"]
        self.command = overlay if run(*overlay, "info", expect=None) else store("vfs")

    def __call__(self, *arguments, **options):
        return run(*self.command, *arguments, **options)

    def make_base(self):
        container = self("from", "scratch")
        self("add", container, PARTS / "debian.tar", "/")
        self("copy", container, PARTS / "usr-local", "/usr/local")
        # The host may reach its index through a mirror with a certificate of its own.
        self("copy", container, CERTIFICATES, CERTIFICATES)
        variables = {"PATH": "/usr/local/bin:/usr/bin:/bin", "PIP_CERT": CERTIFICATES}
        variables |= {name: os.environ[name] for name in ["PIP_INDEX_URL"] if name in os.environ}
        self("config", *(f"--env={name}={value}" for name, value in variables.items()), container)
        self("commit", "--rm", container, BASE)

    def build(self):
        base = f"--build-arg=BASE_IMAGE={BASE}"
        self("bud", "--pull-never", "--isolation=chroot", base, f"--tag={IMAGE}", ROOT)

    def describe(self, image):
        return json.loads(self("inspect", "--type=image", image))


class Container:
    """A container of the built image. `buildah run` ignores ENTRYPOINT, so it is read from the image."""

    def __init__(self, images):
        self.entry_point = images.describe(IMAGE)["OCIv1"]["config"]["Entrypoint"]
        self.name = images("from", "--pull-never", IMAGE)
        self.buildah_run = [*images.command, "run", "--isolation=chroot"]

    def run(self, *command, options=(), **keywords):
        return run(*self.buildah_run, *options, self.name, "--", *command, **keywords)


def built_container(folder):
    images = Images(folder)
    images.make_base()
    images.build()
    return Container(images)


def measure():
    with tempfile.TemporaryDirectory() as folder:
        images = Images(folder)
        images.make_base()
        runs = []
        for _ in range(3):
            before = os.times()
            images.build()
            _, _, user, system, elapsed = (end - start for start, end in zip(before, os.times(), strict=True))
            runs.append((elapsed, user + system))
        elapsed, cpu = map(statistics.median, zip(*runs, strict=True))
        layer = json.loads(images.describe(IMAGE)["Manifest"])["layers"][-1]
        print(f"build: {elapsed:.0f} s, {cpu:.0f} s of CPU time; medians of three")
        print(f"added to the base: {layer['size'] / 1e6:.0f} MB, uncompressed")


if __name__ == "__main__":
    measure()
