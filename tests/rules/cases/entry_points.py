from tests.rules.table import fires, quiet
from tests.support.wheels import WheelSpec

REMOVED, BROKEN = "entry-point-removed", "entry-point-broken"
CLI = "def main(): ...\nclass App:\n    def run(self): ...\n"
TOOL = "tool = pkg.cli:main"


def offering(*lines, group="console_scripts", files=None, **more):
    entries = {".dist-info/entry_points.txt": "\n".join([f"[{group}]", *lines])}
    files = {"pkg/cli.py": CLI} if files is None else files
    return WheelSpec({"pkg/__init__.py": "", **files, **entries}, **more)


def broken(title, new, **expected):
    return fires(BROKEN, title, offering(TOOL), new, "tool", **expected)


def sound(title, new):
    return quiet(BROKEN, title, offering(TOOL), new)


SCRIPT = offering(files={".data/scripts/tool": "#!python\n"})

CASES = [
    fires(REMOVED, "a command", offering(TOOL), offering(), "tool", says="The command `tool` is gone"),
    fires(REMOVED, "the whole file", offering(TOOL), WheelSpec(), "tool"),
    fires(REMOVED, "another case", offering("Tool = pkg.cli:main"), offering(TOOL), "Tool"),
    fires(
        REMOVED,
        "another group",
        offering(TOOL, group="a"),
        offering(TOOL, group="b"),
        "tool",
        says="`a` entry",
    ),
    fires(REMOVED, "a script file", SCRIPT, offering(), "tool"),
    quiet(REMOVED, "its function was missing", offering("tool = pkg.cli:gone"), offering()),
    quiet(REMOVED, "its module was missing", offering("p = pkg.gone:f", group="host"), offering()),
    fires(
        REMOVED, "it may have worked", offering("tool = odd:main", requires=["obscure"]), offering(), "tool"
    ),
    fires(REMOVED, "its module goes with it", offering(TOOL), offering(files={}), "tool"),
    quiet(REMOVED, "another target", offering(TOOL), offering("tool=pkg.cli:App.run [extra]")),
    quiet(REMOVED, "a window instead", offering(TOOL), offering(TOOL, group="gui_scripts")),
    quiet(REMOVED, "a file becomes an entry", SCRIPT, offering(TOOL)),
    quiet(REMOVED, "on Windows", SCRIPT, offering(files={".data/scripts/tool.exe": ""})),
    quiet(REMOVED, "a comment", offering(TOOL, "# old = pkg:old"), offering(TOOL)),
    broken("its module goes", offering(TOOL, files={}), says="`pkg.cli` is not in the wheel"),
    broken("its function goes", offering(TOOL, files={"pkg/cli.py": ""}), says="`pkg.cli.main` is not"),
    broken("a method", offering("tool = pkg.cli:App.start")),
    broken("no function", offering("tool = pkg.cli"), says="not `module:function`"),
    broken("the source folder", offering("tool = src.pkg.cli:main", requires=["click"])),
    broken("a path", offering("tool = pkg/gone:main")),
    broken("only its stub", offering(TOOL, files={"pkg/cli.pyi": CLI}, requires=["pkg-core"])),
    broken("maybe a requirement's", offering("tool = odd:main", requires=["obscure"]), severity="warning"),
    fires(BROKEN, "a plugin", offering(), offering("p = pkg.plugin", group="pytest11"), "p"),
    sound("a method", offering("tool = pkg.cli : App.run [fast]")),
    sound("re-exported", offering(TOOL, files={"pkg/cli.py": "from ._impl import *", "pkg/_impl.py": CLI})),
    sound("compiled", offering(TOOL, files={"pkg/cli.abi3.so": ""})),
    sound("lazy", offering(TOOL, files={"pkg/cli.py": "def __getattr__(name): ..."})),
    sound("a requirement's", offering("tool = yaml.cli:main", requires=["PyYAML"])),
    sound("the standard library's", offering("tool = json.tool:main")),
    sound("a manifest", offering("p = pkg:plugin.yaml", group="host", files={"pkg/plugin.yaml": ""})),
    sound("a folder", offering("p = pkg.theme", group="host", files={"pkg/theme/a.css": ""})),
    sound("free text", offering("p = any words at all", group="host")),
    quiet(BROKEN, "broken before", offering(TOOL, files={}), offering(TOOL, files={"pkg/a.py": ""})),
]
