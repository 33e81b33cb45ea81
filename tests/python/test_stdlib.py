import sys

from wheelgate.python.versions import stdlib
from wheelgate.python.versions.environments import pythons_in


def having(name):
    return pythons_in(stdlib.standard_environments(stdlib.standard_name(name)))


def test_the_table_agrees_with_the_running_interpreter():
    dated = [name for names in stdlib._LIFETIMES.values() for name in names.split() if "." not in name]

    for name in {*dated, *sys.stdlib_module_names}:
        assert (sys.version_info[:2] in having(name)) == (name in sys.stdlib_module_names), name


def test_a_submodule_can_be_newer_than_its_package():
    assert having("importlib.metadata.version")[0] == (3, 8)
    assert having("importlib.util")[0] == (2, 7)


def test_other_packages_are_unknown():
    assert stdlib.standard_name("yaml.os") is None
