"""Reads the migrations among some files, as a wheel would hold them."""

from contextlib import contextmanager

from tests.support.comparing import compared
from tests.support.wheels import WheelSpec
from wheelgate.checks.database.chains import chains_of
from wheelgate.checks.database.reading import read_chain
from wheelgate.checks.database.rebuilds import with_rebuilds


@contextmanager
def contents_of(folder, files):
    wheel = WheelSpec(files).write(folder / "wheel")
    with compared(wheel, wheel) as comparison:
        yield comparison.new


def chains_in(folder, files):
    with contents_of(folder, files) as contents:
        return chains_of(contents)


def readings_of(folder, files):
    with contents_of(folder, files) as contents:
        chains = [read_chain(contents, chain, set(files)) for chain in chains_of(contents)]
    return {path: reading for readings in chains for path, reading in readings.items()}


def steps_of(folder, files):
    return {path: with_rebuilds(reading.steps) for path, reading in readings_of(folder, files).items()}
