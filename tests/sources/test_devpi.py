"""devpi has JSON without sizes, links that climb with `../`, and no ranges."""

import subprocess
import sys
from pathlib import Path

import pytest
import requests

from tests.sources.resolving import meets, release
from tests.support.remote import free_port, running

TOOLS = Path(sys.executable).parent


@pytest.mark.rig
def test_the_last_nightly_on_devpi(offline, tmp_path):
    state, port = ["--serverdir", tmp_path / "state"], free_port()
    subprocess.run([TOOLS / "devpi-init", "--no-root-pypi", "--root-passwd", "pw", *state], check=True)
    serve = [TOOLS / "devpi-server", "--host", "127.0.0.1", "--port", str(port), "--offline-mode", *state]
    with running(serve, port) as root, requests.Session() as admin:
        admin.auth = ("root", "pw")
        admin.put(f"{root}/root/dev", json={"bases": []}).raise_for_status()
        for spec in (release("1.0"), release("1.1.dev9", "pkg-nightly"), release("1.1.dev10", "pkg-nightly")):
            form = {":action": "file_upload", "name": spec.name, "version": spec.version}
            content = (spec.filename, spec.write(tmp_path).read_bytes())
            admin.post(f"{root}/root/dev/", form, files={"content": content}).raise_for_status()
        Path("setup.py").write_text("name = 'pkg-nightly'")
        index_url = f"{root}/root/dev/+simple/"
        assert meets(index_url=index_url)[::2] == ("pkg_nightly-1.1.dev10-py3-none-any.whl", True)
        assert meets("pkg==1.0", index_url=index_url).release == "pkg 1.0"
        assert meets("absent", index_url=index_url).release is None
