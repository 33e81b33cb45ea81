"""`buf breaking` must agree with the rows of `protobuf-changed`."""

import json
import subprocess
from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from tests.rules.cases.protobuf import BREAKS, HARMLESS

pytestmark = pytest.mark.rig

BUF = Path(__file__).parents[2] / ".rig/buf/bin/buf"
ROWS = [row[:3] for row in (*BREAKS, *HARMLESS)]


def broken_rows(folder, *rules):
    """Each row is a file in a package of its own, so that one run judges them all."""
    for side in (1, 2):
        files = FileDescriptorSet(file=[row[side] for row in ROWS])
        for number, file in enumerate(files.file):
            file.name, file.package = f"{number}.proto", f"{file.package}{number}"
            for field in (each for message in file.message_type for each in message.field if each.type_name):
                field.type_name = field.type_name.replace(".p.", f".{file.package}.")
            for field in (each for message in file.message_type for each in message.field):
                # The compiler always tells buf the name that Python's descriptors leave out.
                field.json_name = field.json_name or field.name.replace("_b", "B")
            for method in (each for service in file.service for each in service.method):
                method.input_type = method.input_type.replace(".p.", f".{file.package}.")
                method.output_type = method.output_type.replace(".p.", f".{file.package}.")
        (folder / f"{side}.binpb").write_bytes(files.SerializeToString())
    config = json.dumps({"version": "v2", "breaking": {"use": rules}})
    command = [
        BUF,
        "breaking",
        "2.binpb",
        "--against",
        "1.binpb",
        "--config",
        config,
        "--error-format",
        "json",
    ]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 100, result.stderr
    return {ROWS[int(json.loads(line)["path"].partition(".")[0])][0] for line in result.stdout.splitlines()}


def test_we_report_what_buf_reports(tmp_path):
    assert broken_rows(tmp_path, "WIRE_JSON", "RPC_NO_DELETE", "SERVICE_NO_DELETE") == {
        row[0] for row in BREAKS
    }


def test_only_a_break_of_the_binary_form_can_be_an_error(tmp_path):
    errors = {row[0] for row in BREAKS if row[4] == "error"}

    assert errors <= broken_rows(tmp_path, "WIRE", "RPC_NO_DELETE", "SERVICE_NO_DELETE")
