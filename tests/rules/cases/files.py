import random

from tests.rules.table import fires, quiet
from tests.support.wheels import WheelSpec

REMOVED, TOP, SENSITIVE, SIZE = "file-removed", "top-level-added", "sensitive-file-added", "size-grew"
LINUX = "cp312-cp312-manylinux_2_28_x86_64"
KEY = "-----BEGIN RSA PRIVATE KEY-----\nbm90IGEga2V5\n-----END RSA PRIVATE KEY-----\n"
CERTIFICATE = "-----BEGIN CERTIFICATE-----\nbm90IGEga2V5\n-----END CERTIFICATE-----\n"


def having(*paths, **more):
    return WheelSpec({"pkg/__init__.py": "", **{path: f"# {path}\n" for path in paths}}, **more)


def holding(files):
    return {"pkg/__init__.py": "", **files}


def lost(path, *kept, says=()):
    return fires(REMOVED, path, having(path, *kept), having(*kept), path, says=says)


def routine(old, *new):
    return quiet(REMOVED, old, having(old), having(*new))


def sensitive(path, content="x\n", says=()):
    return fires(SENSITIVE, path, having(), holding({path: content}), path, says=says)


def harmless(path, content="x\n"):
    return quiet(SENSITIVE, path, having(), holding({path: content}))


def weighing(kilobytes):
    return WheelSpec(
        holding({"pkg/data/blob.bin": random.Random(0).randbytes(kilobytes * 1000)}), name="My.Pkg"
    )


CASES = [
    lost("pkg/py.typed", says="typing marker"),
    lost("pkg/data/schema.json", says="The data file `pkg/data/schema.json` is gone"),
    lost("pkg/core.pyi", "pkg/core.py", says="stub"),
    lost("pkg/lib/libfoo.so.1", says="shared library"),
    lost("pkg/_speedups.cpython-312-x86_64-linux-gnu.so", says="extension module"),
    lost("pkg/templates/{{name}}/main.py"),
    lost(".data/data/share/man/man1/pkg.1"),
    lost("pkg/data/report-20240101.csv"),
    lost("pkg/static/Roboto-SemiBold.ttf", "pkg/static/kept.css"),
    lost("pkg/static/jquery-ui-1.js", "pkg/static/kept.css"),
    lost("pkg/static/settings.js", "pkg/static/kept.css"),
    lost("pkg/static/logo_512x512.png", "pkg/static/kept.css"),
    lost("pkg/static/index.html", "pkg/static/main.3f2a9c1b.js"),
    lost("pkg/include/api.h"),
    lost("pkg/data/licenses.json"),
    fires(
        REMOVED,
        "moved",
        holding({"pkg/a.json": "{}"}),
        holding({"pkg/data/a.json": "{}"}),
        "pkg/a.json",
        says="moved to `pkg/data/a.json`",
    ),
    fires(
        REMOVED,
        "a private package of data that is still asked for",
        {"pkg/__init__.py": "HOME = 'pkg._data'", "pkg/_data/__init__.py": "", "pkg/_data/a.json": ""},
        {"pkg/__init__.py": "HOME = 'pkg._data'"},
        "pkg/_data/a.json",
    ),
    routine("pkg/static/main.3f2a9c1b.js"),
    routine("pkg/static/942.0123456789abcdef0123.js.map"),
    routine("pkg/static/index-BxK_3a9d.js"),
    routine("pkg/static/chunk-5ZQ2KX7M.css"),
    routine("pkg/static/index-DiwrgTda.js", "pkg/static/index-C9x_k2Lp.js"),
    routine("pkg/out/_next/static/K3mPzaQw/_buildManifest.js"),
    routine("pkg/static/jquery-3.6.0.min.js", "pkg/static/jquery-3.7.1.min.js"),
    routine("pkg/lib/libfoo.so.1.2", "pkg/lib/libfoo.so.1.3"),
    routine("pkg/static/app.deadbeef.js"),
    routine("pkg/static/app-Bqwertyu.js", "pkg/static/app-Casdfghj.js"),
    routine("pkg/static/app.js.LICENSE.txt"),
    routine("pkg/static/Index-CQO5ggnF2.js"),
    routine("pkg/_vendor/six.pyi"),
    routine("pkg/web/.eslintrc.js"),
    quiet(
        REMOVED,
        "a stub is split",
        having("pkg/a.py", "pkg/a.pyi"),
        having("pkg/a/__init__.py", "pkg/a/b.pyi"),
    ),
    routine("pkg.libs/libgfortran.so.5"),
    routine("pkg/.dylibs/libz.dylib"),
    routine("0a1b__mypyc.cpython-312-x86_64-linux-gnu.so"),
    routine("pkg/_c.cpython-312-x86_64-linux-gnu.so", "pkg/_c.abi3.so"),
    lost("pkg/fast.cp312-win_amd64.pyd", "pkg/fast.py", says="fell back from compiled to pure Python"),
    lost("pkg/fast.abi3.so", "pkg/fast.py", "pkg/_other.abi3.so", says="its Python source runs instead"),
    routine("pkg/public.abi3.so", "pkg/_other.abi3.so"),
    routine(".dist-info/LICENSE", ".dist-info/licenses/LICENSE"),
    routine("pkg/LICENSE.txt"),
    routine("pkg/_vendor/six-1.16.0.dist-info/METADATA"),
    routine("pkg/__pycache__/a.cpython-312.pyc"),
    routine("pkg/.DS_Store"),
    routine("pkg/.env"),
    routine("pkg/tests/data/a.json"),
    routine("pkg/_private.py"),
    routine(".data/scripts/tool"),
    quiet(REMOVED, "a stub follows its module", having("pkg/a.py", "pkg/a.pyi"), having()),
    quiet(
        REMOVED,
        "a stub moves",
        having("pkg/a.py", "pkg/a.pyi"),
        having("pkg/a/__init__.py", "pkg/a/__init__.pyi"),
    ),
    quiet(REMOVED, "data follows its package", having("pkg/sub/a.py", "pkg/sub/data/a.json"), having()),
    quiet(REMOVED, "data follows its private package", having("pkg/_sub/a.py", "pkg/_sub/a.json"), having()),
    quiet(REMOVED, "an extension's source", having("pkg/_c.abi3.so", "pkg/_c.c"), having("pkg/_c.abi3.so")),
    quiet(
        REMOVED, "a migration", holding({"pkg/migrations/001_init.sql": "CREATE TABLE t (a INT);"}), having()
    ),
    quiet(
        REMOVED,
        "another platform's library",
        having("pkg/libfoo.so", tag=LINUX),
        having("pkg/foo.dll", tag="cp312-cp312-win_amd64"),
    ),
    quiet(REMOVED, "ignored", having("pkg/a.json"), having(), {"files": {"ignore": ["pkg/*.json"]}}),
    fires(
        TOP,
        "tests",
        having(),
        having("tests/__init__.py", "tests/test_a.py"),
        "tests",
        says="package `tests`",
    ),
    fires(TOP, "no __init__", having(), having("docs/conf.py", "setup.py"), "docs", "setup"),
    fires(TOP, "compiled", having(), having("_fast.abi3.so"), "_fast", says="module `_fast`"),
    quiet(TOP, "a module becomes a package", having("six.py"), having("six/__init__.py")),
    quiet(TOP, "a subpackage", having(), having("pkg/tests/__init__.py")),
    quiet(TOP, "build helpers", having(), having("ab12__mypyc.abi3.so", "pkg.libs/libz.so", "LICENSE")),
    quiet(TOP, "scripts", having(), having(".data/scripts/tool.py")),
    sensitive("init.pth", "import os\n", says="every start"),
    fires(SENSITIVE, "in purelib", having(), having(".data/purelib/hook.pth"), "hook.pth"),
    sensitive("sitecustomize.py"),
    sensitive("pkg/.env", says="environment file"),
    sensitive("pkg/.env.production"),
    sensitive(".pypirc"),
    sensitive("pkg/.aws/credentials"),
    sensitive("pkg/keys/id_ed25519"),
    sensitive("pkg/terraform.tfstate"),
    sensitive("pkg/.git/config"),
    sensitive("pkg/server.key"),
    sensitive("pkg/certs/server.pem", KEY, says="private key"),
    sensitive("pkg/account.json", '{"private_key": "-----BEGIN PRIVATE KEY-----\\nbm90IGEga2V5\\n"}'),
    fires(
        SENSITIVE,
        "a key joins a certificate",
        holding({"pkg/a.pem": CERTIFICATE}),
        holding({"pkg/a.pem": CERTIFICATE + KEY}),
        "pkg/a.pem",
    ),
    harmless("pkg/weights/model.pth"),
    harmless("pkg/.env.example"),
    harmless("pkg/env.py"),
    harmless("pkg/cacert.pem", CERTIFICATE),
    harmless("pkg/id_rsa.pub"),
    harmless("pkg/signing.key", "-----BEGIN PUBLIC KEY-----\n"),
    harmless("pkg/pem.py", 'HEADER = "-----BEGIN RSA PRIVATE KEY-----"\n'),
    quiet(SENSITIVE, "a key is replaced", holding({"pkg/a.pem": KEY}), holding({"pkg/a.pem": KEY + "\n"})),
    quiet(
        SENSITIVE, "a renumbered hook", having("pkg-1.0-py3.9-nspkg.pth"), having("pkg-1.1-py3.12-nspkg.pth")
    ),
    fires(
        SIZE,
        "both limits",
        weighing(100),
        weighing(1300),
        "my-pkg",
        says=["to 1.3 MB", "`pkg/data`: +1.2 MB"],
    ),
    fires(
        SIZE,
        "set lower",
        weighing(100),
        weighing(115),
        "my-pkg",
        policy={"size": {"percent": 10, "megabytes": 0}},
    ),
    quiet(SIZE, "under a megabyte", weighing(100), weighing(900)),
    quiet(SIZE, "under a quarter", weighing(5000), weighing(6100)),
    quiet(SIZE, "shrank", weighing(1300), weighing(100)),
    fires(
        "module-shadowed",
        "a stale module",
        having("pkg/x.py"),
        having("pkg/x.py", "pkg/x/__init__.py"),
        "pkg.x",
        says="`pkg/x/__init__.py` and `pkg/x.py`",
    ),
    fires(
        "module-shadowed", "a stale package", having(), having("pkg/x.abi3.so", "pkg/x/__init__.py"), "pkg.x"
    ),
    fires(
        "module-shadowed", "a bare folder", having("pkg/x/a.py"), having("pkg/x.py", "pkg/x/a.py"), "pkg.x"
    ),
    quiet(
        "module-shadowed", "compiled from its source", having("pkg/x.py"), having("pkg/x.py", "pkg/x.abi3.so")
    ),
    quiet(
        "module-shadowed",
        "an extension's stubs",
        having(),
        having("pkg/x.abi3.so", "pkg/x/__init__.pyi", "pkg/x/a.pyi"),
    ),
    quiet("module-shadowed", "a folder of templates", having(), having("pkg/x.py", "pkg/x/settings.py")),
    quiet("module-shadowed", "turned into a package", having("pkg/x.py"), having("pkg/x/__init__.py")),
]
