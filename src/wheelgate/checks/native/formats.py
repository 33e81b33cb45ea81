"""Reads the headers of ELF, Mach-O and PE files."""

import mmap
import re
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO, Any, cast

from wheelgate.checks.native.binaries import Binary, Image
from wheelgate.plaintext import shorten
from wheelgate.wheel.contents import UnreadableError

_INITIALISERS = (b"PyInit", b"PyModExport")
# Some wheels ship these under a library's name: a linker script, or the target of what was a link.
_POINTER = rb"(?s)\s*(?:/\*.*\*/\s*)?(?:INPUT|GROUP|OUTPUT_FORMAT)\s*\(.*|[\w./+-]+\.(?:so[\d.]*|dylib)\s*"
_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xfe\xed\xfa", b"\xca\xfe\xba")
_ELF_MACHINES = {
    "EM_X86_64": "x86_64",
    "EM_386": "x86",
    "EM_AARCH64": "arm64",
    "EM_ARM": "arm",
    "EM_PPC64": "ppc64",
    "EM_S390": "s390x",
    "EM_RISCV": "riscv64",
    "EM_LOONGARCH": "loongarch64",
}
_MACH_O_MACHINES = {0x01000007: "x86_64", 7: "x86", 0x0100000C: "arm64"}
_PE_MACHINES = {0x8664: "x86_64", 0x14C: "x86", 0xAA64: "arm64"}
_WEAK_VERSION, _MACOS_PLATFORM = 2, 1
_MOST_READS, _LONGEST_READ = 100_000, 1 << 16


class _Headers:
    """A file of which only small parts are read: macholib would load every section, and counts can lie."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._reads = file, 0
        self.seek, self.tell = file.seek, file.tell

    def read(self, size: int) -> bytes:
        self._reads += 1
        if self._reads > _MOST_READS:
            raise ValueError("its headers do not end")
        return self._file.read(size) if 0 <= size <= _LONGEST_READ else b""


def read_binary(chunks: Iterable[bytes], has_module_name: bool = True) -> Binary:
    """The readers seek, which a zip member does slowly, so it is copied to a file with no name."""
    with tempfile.TemporaryFile() as file:
        may_be_module, tail = False, b""
        for chunk in chunks:
            file.write(chunk)
            if has_module_name and not may_be_module:
                may_be_module = any(name in chunk or name in tail + chunk[:16] for name in _INITIALISERS)
            tail = chunk[-16:]
        size = file.tell()
        file.seek(0)
        head = file.read(1024)
        if head.startswith(b"\x7fELF"):
            kind, reader = "ELF", _elf
        elif head.startswith(_MACH_O):
            kind, reader = "Mach-O", _mach_o
        elif head.startswith(b"MZ"):
            kind, reader = "PE", _pe
        elif re.fullmatch(_POINTER, head):
            return Binary(())
        else:
            raise UnreadableError("it is no ELF, Mach-O or PE binary" if head else "it is empty")
        file.seek(0)
        try:
            return Binary(tuple(reader(file, size)), may_be_module)
        except Exception as error:  # On damaged input the three libraries raise errors of every kind.
            raise UnreadableError(f"it is not valid {kind} ({shorten(str(error), 100)})") from error


def _require_whole(ends: Iterable[int], size: int) -> None:
    if max(ends, default=0) > size:
        raise ValueError("it is cut short")


def _elf(file: IO[bytes], size: int) -> Iterator[Image]:
    from elftools.common.utils import struct_parse
    from elftools.elf.elffile import ELFFile

    elf: Any = ELFFile(cast("IO[bytes]", _Headers(file)))
    # Only the headers: building every section would parse the hash table of all symbols.
    segments, sections = (
        [
            struct_parse(layout, elf.stream, elf[f"e_{kind}off"] + n * elf[f"e_{kind}entsize"])
            for n in range(count)
        ]
        for layout, kind, count in (
            (elf.structs.Elf_Phdr, "ph", elf.num_segments()),
            (elf.structs.Elf_Shdr, "sh", elf.num_sections()),
        )
    )
    _require_whole((each.p_offset + each.p_filesz for each in segments if each.p_type == "PT_LOAD"), size)
    dynamic = [elf.get_section(n) for n, each in enumerate(sections) if each.sh_type == "SHT_DYNAMIC"]
    tags = [tag for each in dynamic or elf.iter_segments("PT_DYNAMIC") for tag in each.iter_tags()]
    needed, rpath, runpath, soname = (
        [getattr(tag, name) for tag in tags if tag["d_tag"] == f"DT_{name.upper()}"]
        for name in ("needed", "rpath", "runpath", "soname")
    )
    versions = [
        re.fullmatch(r"GLIBC_(\d+)\.(\d+)[.\d]*", version.name.replace("ABI_DT_RELR", "2.36"))
        for n, section in enumerate(sections)
        if section.sh_type == "SHT_GNU_verneed"
        for library, wanted in elf.get_section(n).iter_versions()
        for version in wanted
        if not version["vna_flags"] & _WEAK_VERSION and not library.name.startswith("libgcc")
    ]
    architecture = _ELF_MACHINES.get(elf["e_machine"], "")
    yield Image(
        "ELF",
        "ppc64le" if architecture == "ppc64" and elf.little_endian else architecture,
        tuple(needed),
        tuple(folder for text in runpath or rpath for folder in text.split(":")),
        shares_search_path=not runpath,
        own_name="".join(soname[:1]),
        oldest=max(((int(each[1]), int(each[2])) for each in versions if each), default=()),
    )


def _mach_o(file: IO[bytes], size: int) -> Iterator[Image]:
    from macholib import mach_o
    from macholib.MachO import MachO, lc_str_value

    # Its constructor takes only a file's name.
    binary = MachO.__new__(MachO)
    binary.filename, binary.headers, binary.allow_unknown_load_commands = "", [], True
    binary.load(_Headers(file))
    for header in binary.headers:
        needs, search_path, own_name, oldest, ends = [], [], "", 0, [0]
        for command in header.commands:
            kind, fields = command[0].cmd, command[1]
            if kind in (mach_o.LC_LOAD_DYLIB, mach_o.LC_REEXPORT_DYLIB, mach_o.LC_LOAD_UPWARD_DYLIB):
                needs.append(_text(lc_str_value(fields.name, command)))
            elif kind == mach_o.LC_ID_DYLIB:
                own_name = _text(lc_str_value(fields.name, command))
            elif kind == mach_o.LC_RPATH:
                search_path.append(_text(lc_str_value(fields.path, command)))
            elif kind == mach_o.LC_VERSION_MIN_MACOSX:
                oldest = int(fields.version)
            elif kind == mach_o.LC_BUILD_VERSION and fields.platform == _MACOS_PLATFORM:
                oldest = int(fields.minos)
            elif kind in (mach_o.LC_SEGMENT, mach_o.LC_SEGMENT_64):
                ends.append(header.offset + fields.fileoff + fields.filesize)
        _require_whole(ends, size)
        yield Image(
            "Mach-O",
            _MACH_O_MACHINES.get(header.header.cputype, ""),
            tuple(needs),
            tuple(search_path),
            own_name=own_name,
            oldest=(oldest >> 16, oldest >> 8 & 0xFF) if oldest else (),
        )


def _pe(file: IO[bytes], size: int) -> Iterator[Image]:
    from pefile import DIRECTORY_ENTRY, PE

    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        pe = PE(data=content, fast_load=True)
        pe.parse_data_directories(
            [DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_IMPORT"]], import_dllnames_only=True
        )
    _require_whole((each.PointerToRawData + 1 for each in pe.sections if each.SizeOfRawData), size)
    if not pe.sections:
        raise ValueError("it has no sections")
    needs = tuple(_text(entry.dll) for entry in getattr(pe, "DIRECTORY_ENTRY_IMPORT", ()))
    directories = {each.name for each in pe.OPTIONAL_HEADER.DATA_DIRECTORY if each.VirtualAddress}
    # A .NET assembly, or a DLL of nothing but resources, names a processor and loads on any.
    is_portable = "IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR" in directories or (
        "IMAGE_DIRECTORY_ENTRY_RESOURCE" in directories and not needs
    )
    yield Image("PE", "" if is_portable else _PE_MACHINES.get(pe.FILE_HEADER.Machine, ""), needs)


def _text(name: bytes) -> str:
    return name.partition(b"\0")[0].decode(errors="replace")
