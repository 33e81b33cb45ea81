"""A network namespace that holds nothing but loopback.

act opens a socket towards a public address each time it starts, so it only ever runs in here, with
the servers that it talks to.
"""

import json
import shlex
import subprocess
from contextlib import contextmanager

from tests.rig.commands import run, wait_until


class Loopback:
    def __init__(self, holder):
        # A server must not outlive a test run that is killed.
        self._enter = ["setpriv", "--pdeathsig=KILL", "nsenter", f"--net=/proc/{holder}/ns/net", "--"]
        links = json.loads(self.run("ip", "-json", "link", "show", "up"))
        assert [link["ifname"] for link in links] == ["lo"]

    def run(self, *command, **options):
        return run(*self._enter, *command, **options)

    def curl(self, *arguments, **options):
        return self.run("curl", "--silent", "--show-error", "--fail-with-body", *arguments, **options)

    def launcher(self, program, path):
        """Writes a script at `path` that starts `program` in here."""
        path.write_text(f'#!/bin/sh\nexec {shlex.join([*self._enter, program])} "$@"\n')
        path.chmod(0o755)
        return path

    @contextmanager
    def serving(self, *command, url, log):
        """Runs a server for the length of the block, which starts once `url` answers."""
        with log.open("wb") as output:
            server = subprocess.Popen(
                [*self._enter, *map(str, command)], stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        try:
            wait_until(lambda: server.poll() is not None or self.curl(url, expect=None), f"{url} answers")
            assert server.poll() is None, log.read_text()
            yield
        finally:
            server.kill()
            server.wait()


@contextmanager
def loopback_only():
    # The holder ends when its stdin closes, so the namespace cannot outlive the tests.
    command = ["unshare", "--net", "sh", "-c", "ip link set lo up && echo ready && exec cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"ready\n"
        yield Loopback(holder.pid)
