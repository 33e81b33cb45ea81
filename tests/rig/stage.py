"""The parts that a workflow needs, started together: a forge, an index and a runner."""

from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from tests.rig.forge import Forge, running_forge
from tests.rig.network import Loopback, loopback_only
from tests.rig.runner import INDEX, Runner


@dataclass(frozen=True)
class Stage:
    network: Loopback
    forge: Forge
    runner: Runner
    # pypiserver serves the wheels that lie here.
    packages: Path


@contextmanager
def running_stage(container, folder):
    for part in ("forge", "packages", "runner"):
        (folder / part).mkdir()
    address = urlsplit(INDEX)
    index = ["pypi-server", "run", "-i", address.hostname, "-p", address.port, "--disable-fallback"]
    with (
        loopback_only() as network,
        network.serving(
            *index, "--backend=simple-dir", folder / "packages", url=INDEX, log=folder / "index.log"
        ),
        running_forge(network, folder / "forge") as forge,
    ):
        yield Stage(network, forge, Runner(network, container, folder / "runner"), folder / "packages")
