from tests.rules.table import fires, quiet
from tests.support.binaries import elf, mach_o, pe, universal
from tests.support.wheels import WheelSpec

MISMATCH, MISSING = "binary-mismatch", "library-missing"
LINUX, MUSL = "cp312-cp312-manylinux_2_17_x86_64", "cp312-cp312-musllinux_1_2_x86_64"
MAC, BOTH = "cp312-cp312-macosx_11_0_arm64", "cp312-cp312-macosx_10_9_universal2"
WINDOWS, ABI3 = "cp312-cp312-win_amd64", "cp39-abi3-manylinux_2_17_x86_64"
SO, DARWIN = "pkg/_x.cpython-312-x86_64-linux-gnu.so", "pkg/_x.cpython-312-darwin.so"
PYD, STABLE = "pkg/_x.cp312-win_amd64.pyd", "pkg/_x.abi3.so"
MULTIARCH, THREADED = "pkg/_x.abi3-x86_64-linux-gnu.so", "pkg/_x.abi3t.so"
X86 = "manylinux_2_17_x86_64"
OLDER = SO.replace("312", "311")
MODULE = elf(module=True)


def built(tag, files, **more):
    return WheelSpec({"pkg/__init__.py": "", **files}, tag=tag, **more)


def unfit(title, tag, path, content, says=(), severity=None, beside=(), before=()):
    old, new = built(tag, dict(before)), built(tag, {path: content, **dict(beside)})
    return fires(MISMATCH, title, old, new, path, says=says, severity=severity)


def fit(title, tag, files, before=(), **more):
    return quiet(MISMATCH, title, built(tag, dict(before), **more), built(tag, files, **more))


def linking(name, **more):
    return elf(needs=[name, "libc.so.6"], module=True, **more)


FOO, NEXT = "libfoo-1a2b3c4d.so.1", "libfoo-5e6f7a8b.so.2"
BUNDLE = "$ORIGIN/../pkg.libs"
REPAIRED = {SO: linking(FOO, rpath=BUNDLE), f"pkg.libs/{FOO}": elf()}
CHAIN = {**REPAIRED, f"pkg.libs/{FOO}": elf(needs=["libbar.so"]), "pkg.libs/libbar.so": elf()}
DELOCATED = {
    DARWIN: mach_o(needs=["@loader_path/.dylibs/libfoo.1.dylib"]),
    "pkg/.dylibs/libfoo.1.dylib": mach_o(),
}
BY_RPATH = {
    DARWIN: mach_o(needs=["@rpath/libfoo.dylib"], rpaths=["@loader_path/lib"]),
    "pkg/lib/libfoo.dylib": mach_o(),
}
PATCH = {"pkg/__init__.py": "import os\nos.add_dll_directory(libs)"}
DELVED = {PYD: pe(needs=["Foo-1a2b3c4d.dll"]), "pkg.libs/foo-1a2b3c4d.dll": pe(), **PATCH}


def without(files, ending):
    return {path: content for path, content in files.items() if not path.endswith(ending)}


def lost(title, tag, old, new, subject, says=(), severity=None, **more):
    return fires(
        MISSING, title, built(tag, old), built(tag, new, **more), subject, says=says, severity=severity
    )


def found(title, tag, old, new):
    return quiet(MISSING, title, built(tag, old), built(tag, new))


CASES = [
    unfit(
        "another processor", LINUX, SO, elf("arm64"), says="built for arm64 Linux, and cannot load on x86_64"
    ),
    unfit("another format", LINUX, STABLE, mach_o("x86_64"), says="x86_64 macOS"),
    unfit("32 bits", WINDOWS, PYD, pe("x86")),
    unfit("half of universal2", BOTH, DARWIN, mach_o(), says="cannot load on x86_64 macOS"),
    unfit("the only library", MAC, "pkg/libfoo.dylib", mach_o("x86_64")),
    unfit("a linked library", LINUX, f"pkg.libs/{FOO}", elf("arm64"), beside={SO: REPAIRED[SO]}),
    unfit(
        "a library that fitted",
        LINUX,
        "pkg/libfoo.so.2",
        elf("arm64"),
        beside={SO: MODULE},
        before={"pkg/libfoo.so.1": elf()},
    ),
    unfit(
        "a library that nothing links",
        LINUX,
        "pkg/libfoo.so",
        elf("arm64"),
        severity="warning",
        beside={SO: MODULE},
    ),
    unfit("another Python", LINUX, OLDER, MODULE, says="which Python 3.12 on x86_64 Linux does not look for"),
    unfit("source stands in", LINUX, OLDER, MODULE, severity="warning", beside={"pkg/_x.py": ""}),
    unfit("one version under abi3", ABI3, SO, MODULE, says="Python 3.13"),
    unfit("one version's DLL under abi3", "cp39-abi3-win_amd64", "pkg/_x.pyd", pe(needs=["python39.dll"])),
    unfit(
        "a platform in a stable suffix", ABI3, MULTIARCH, MODULE, says="Python 3.9", before={STABLE: MODULE}
    ),
    unfit("abi3t under abi3", ABI3, THREADED, MODULE, says="Python 3.9"),
    unfit("abi3 under cp315t", f"cp315-cp315t-{X86}", STABLE, MODULE, says="free-threaded Python 3.15"),
    unfit("abi3 under abi3t", f"cp315-abi3.abi3t-{X86}", STABLE, MODULE, says="free-threaded Python 3.15"),
    unfit(
        "another platform in a stable suffix",
        f"cp315-abi3-{X86}",
        MULTIARCH.replace("x86_64", "aarch64"),
        MODULE,
    ),
    fit("a platform in a stable suffix", f"cp315-abi3-{X86}", {MULTIARCH: MODULE}),
    fit(
        "a platform in a stable suffix, by Requires-Python",
        ABI3,
        {MULTIARCH: MODULE},
        requires_python=">=3.15",
    ),
    fit("a stable suffix for each", ABI3, {MULTIARCH: MODULE, STABLE: MODULE}),
    fit("abi3t for both builds", f"cp315-abi3.abi3t-{X86}", {THREADED: MODULE}),
    fit("abi3 under cp314t", f"cp314-cp314t-{X86}", {STABLE: MODULE}),
    unfit("the builder's suffix", "cp312-cp312-manylinux_2_17_aarch64", SO, elf("arm64", module=True)),
    unfit("not free-threaded", LINUX.replace("cp312-m", "cp312t-m"), SO, MODULE, says="free-threaded"),
    unfit("a Windows module", LINUX, PYD, pe(module=True)),
    unfit("newer glibc", LINUX, SO, elf(glibc="2.34"), says="needs glibc 2.34"),
    unfit("the oldest of several tags", f"{LINUX}.manylinux1_x86_64", SO, elf(glibc="2.14")),
    unfit("musl", LINUX, STABLE, elf(needs=["libc.musl-x86_64.so.1"])),
    unfit("glibc", MUSL, STABLE, elf(needs=["libc.so.6"]), severity="warning"),
    unfit("newer macOS", MAC, DARWIN, mach_o(macos=(14, 0)), says="macOS 14.0"),
    unfit(
        "newer macOS 10",
        BOTH,
        DARWIN,
        universal(mach_o(), mach_o("x86_64", macos=(10, 12))),
        severity="warning",
    ),
    unfit("newer still", LINUX, SO, elf(glibc="2.34"), severity="warning", before={SO: elf(glibc="2.28")}),
    unfit("in a pure wheel", "py3-none-any", SO, MODULE, severity="warning"),
    fires(
        MISMATCH,
        "tagged pure by mistake",
        built(LINUX, {SO: MODULE}),
        built("py3-none-any", {SO: MODULE}),
        SO,
    ),
    fires(MISMATCH, "only retagged", built(LINUX, {SO: MODULE}), built(ABI3, {SO: MODULE}), SO),
    fires(
        MISMATCH,
        "the right build goes",
        built(LINUX, {SO: MODULE, OLDER: MODULE}),
        built(LINUX, {OLDER: MODULE}),
        OLDER,
    ),
    fit("Linux", LINUX, {SO: elf(glibc="2.17"), "pkg/_y.abi3.so": MODULE, "pkg/libgpu.so": elf("gpu")}),
    fit("not repaired yet", "cp312-cp312-linux_x86_64", {SO: elf(glibc="2.39")}),
    fit("musl before 3.11", MUSL.replace("312", "310"), {SO.replace("312", "310"): MODULE}),
    fit("universal2", BOTH, {DARWIN: universal(mach_o(), mach_o("x86_64", macos=(10, 9)))}),
    fit("a minor macOS", MAC, {DARWIN: mach_o(macos=(11, 3))}),
    fit("Windows", WINDOWS, {PYD: pe(needs=["python312.dll"]), "pkg/Managed.dll": pe("x86", dotnet=True)}),
    fit("PyPy", "pp310-pypy310_pp73-linux_x86_64", {"pkg/_x.pypy310-pp73-x86_64-linux-gnu.so": MODULE}),
    fit("a stale build beside the right one", LINUX, {SO: MODULE, OLDER: elf("arm64")}),
    fit("one build for each Python", "py3-none-linux_x86_64", {SO: MODULE, OLDER: MODULE}),
    fit("abi3 for one Python", ABI3, {SO: MODULE}, requires_python="==3.12.*"),
    fit("a library for ctypes", "py3-none-linux_x86_64", {SO: elf()}),
    fit(
        "every platform's library",
        LINUX,
        {
            "pkg/a/libx.so": elf(),
            "pkg/b/libx.so": elf("arm64"),
            "pkg/liby_aarch64.so": elf("arm64"),
            "pkg/z.dll": pe(),
        },
    ),
    fit(
        "a library for one half",
        BOTH,
        {**DELOCATED, DARWIN: universal(DELOCATED[DARWIN], mach_o("x86_64", macos=(10, 9)))},
    ),
    fit("as in the baseline", LINUX, {SO: elf(glibc="2.28", module=True)}, before={SO: elf(glibc="2.28")}),
    lost("gone", LINUX, REPAIRED, without(REPAIRED, FOO), FOO, says="the baseline shipped"),
    lost("renamed", LINUX, REPAIRED, {SO: REPAIRED[SO], f"pkg.libs/{NEXT}": elf()}, FOO),
    lost(
        "off the path",
        LINUX,
        REPAIRED,
        {**REPAIRED, SO: linking(FOO, rpath="$ORIGIN")},
        FOO,
        says="search `pkg/`",
    ),
    lost("left to the system", LINUX, REPAIRED, {SO: linking("libfoo.so.1")}, "libfoo.so.1"),
    lost("a library's library", LINUX, CHAIN, without(CHAIN, "libbar.so"), "libbar.so"),
    lost("RUNPATH is not passed on", LINUX, CHAIN, {**CHAIN, SO: linking(FOO, runpath=BUNDLE)}, "libbar.so"),
    lost(
        "now a requirement",
        LINUX,
        REPAIRED,
        without(REPAIRED, FOO),
        FOO,
        "`foo-libs` may",
        "warning",
        requires=("foo-libs",),
    ),
    lost("an unrelated requirement", LINUX, REPAIRED, without(REPAIRED, FOO), FOO, requires=("click",)),
    lost(
        "loaded by hand",
        LINUX,
        REPAIRED,
        {**REPAIRED, SO: linking(FOO), "pkg/__init__.py": f"import ctypes\nctypes.CDLL(libs / '{FOO}')"},
        FOO,
        severity="warning",
    ),
    fires(
        MISSING,
        "the way to a requirement",
        built(LINUX, {SO: linking("libgpu.so.1", rpath="$ORIGIN/../acme/lib")}, requires=("acme-kit",)),
        built(LINUX, {SO: linking("libgpu.so.1")}, requires=("acme-kit",)),
        "libgpu.so.1",
        severity="warning",
    ),
    lost("macOS", MAC, DELOCATED, without(DELOCATED, ".dylib"), "libfoo.1.dylib"),
    lost(
        "not delocated", MAC, DELOCATED, {DARWIN: mach_o(needs=["/opt/lib/libfoo.1.dylib"])}, "libfoo.1.dylib"
    ),
    lost(
        "no rpath", MAC, BY_RPATH, {**BY_RPATH, DARWIN: mach_o(needs=["@rpath/libfoo.dylib"])}, "libfoo.dylib"
    ),
    lost("Windows", WINDOWS, DELVED, without(DELVED, ".dll"), "Foo-1a2b3c4d.dll"),
    lost("the patch is gone", WINDOWS, DELVED, without(DELVED, ".py"), "Foo-1a2b3c4d.dll"),
    found("a new digest", LINUX, REPAIRED, {SO: linking(NEXT, rpath=BUNDLE), f"pkg.libs/{NEXT}": elf()}),
    found("linked statically", LINUX, REPAIRED, {SO: MODULE}),
    found("RPATH is passed on", LINUX, REPAIRED, CHAIN),
    found("already loaded", LINUX, CHAIN, {**CHAIN, SO: elf(needs=[FOO, "libbar.so"], runpath=BUNDLE)}),
    found("the system's zlib", LINUX, {"pkg.libs/libz-1a2b3c4d.so.1": elf()}, {SO: linking("libz.so.1")}),
    found("never shipped", LINUX, {SO: MODULE}, {SO: linking("libcuda.so.1")}),
    found(
        "off the path before",
        LINUX,
        {**REPAIRED, SO: linking(FOO)},
        {**REPAIRED, SO: linking(FOO, glibc="2.5")},
    ),
    found("weakly linked", MAC, BY_RPATH, {DARWIN: mach_o(weak=["@rpath/libfoo.dylib"])}),
    found("beside the module", WINDOWS, DELVED, {PYD: pe(needs=["FOO.dll"]), "pkg/foo.dll": pe()}),
    quiet(
        MISSING,
        "not repaired yet",
        built(LINUX, REPAIRED),
        built("cp312-cp312-linux_x86_64", {SO: linking("libfoo.so.1")}),
    ),
    *(
        fires(
            "not-analysed",
            title,
            built(tag, {}),
            built(tag, {path: content}),
            path,
            severity="warning",
            says=says,
        )
        for title, tag, path, content, says in (
            ("an ELF file cut short", LINUX, SO, MODULE[:100], "not valid ELF"),
            ("a Mach-O file cut short", MAC, DARWIN, mach_o()[:40], "not valid Mach-O"),
            ("a PE file cut short", WINDOWS, PYD, pe()[:200], "not valid PE"),
            ("no binary", LINUX, SO, "version 1\n", "no ELF, Mach-O or PE"),
        )
    ),
    quiet(
        "not-analysed",
        "a linker script",
        built(LINUX, {}),
        built(LINUX, {"pkg/libx.so": "INPUT(libx.so.1)\n"}),
    ),
    unfit(
        "source stands in from now on", LINUX, OLDER, MODULE, beside={"pkg/_x.py": ""}, before={SO: MODULE}
    ),
    unfit("only another platform's library", LINUX, "pkg/libx_arm64.so", elf("arm64"), severity="warning"),
    fit(
        "a wheel that was too new already",
        LINUX,
        {"pkg/libx.so": elf(glibc="2.28")},
        before={SO: elf(glibc="2.28")},
    ),
    fit(
        "a folder of DLLs for each processor",
        WINDOWS,
        {PYD: pe(needs=["foo.dll"]), "pkg/a/foo.dll": pe("x86"), "pkg/b/foo.dll": pe(), **PATCH},
    ),
    found(
        "a system DLL named like a module",
        WINDOWS,
        {"pkg/shell.pyd": pe()},
        {"pkg/shell.pyd": pe(needs=["SHELL.dll"])},
    ),
]
