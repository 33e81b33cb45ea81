"""Builds the headers of shared libraries, with no code in them."""

import struct

INIT = b"PyInit_x\0"


def elf(machine="x86_64", needs=(), rpath=None, runpath=None, soname=None, glibc=None, module=False):
    strings = bytearray(b"\0" + INIT * module)

    def string(text):
        strings.extend(text.encode() + b"\0")
        return len(strings) - len(text) - 1

    named = [*((1, name) for name in needs), (14, soname), (15, rpath), (29, runpath)]
    tags = [(tag, string(text)) for tag, text in named if text]
    versions = b""
    if glibc:
        versions = struct.pack(
            "<HHIIIIHHII", 1, 1, string("libc.so.6"), 16, 0, 0, 0, 2, string(f"GLIBC_{glibc}"), 0
        )
    dynamic = b"".join(struct.pack("<QQ", *tag) for tag in [*tags, (0, 0)])
    start = 64 + 56
    parts = [(3, bytes(strings)), (6, dynamic), *([(0x6FFFFFFE, versions)] if glibc else [])]
    sections, offset = [bytes(64)], start
    for kind, content in parts:
        sections.append(struct.pack("<IIQQQQIIQQ", 0, kind, 0, 0, offset, len(content), 1, 1, 1, 0))
        offset += len(content)
    number = {"x86_64": 62, "arm64": 183, "gpu": 224}[machine]
    header = struct.pack("<HHIQQQIHHHHHH", 3, number, 1, 0, 64, offset, 0, 64, 56, 1, 64, len(sections), 1)
    segment = struct.pack("<IIQQQQQQ", 2, 6, start + len(strings), 0, 0, len(dynamic), len(dynamic), 8)
    return b"".join([b"\x7fELF\2\1\1" + bytes(9), header, segment, *(part for _, part in parts), *sections])


def mach_o(machine="arm64", needs=(), rpaths=(), weak=(), macos=(11, 0), module=False):
    def naming(kind, text, fields):
        name = text.encode().ljust((len(text) // 8 + 1) * 8, b"\0")
        start = 12 + 4 * fields
        return struct.pack("<III", kind, start + len(name), start) + bytes(4 * fields) + name

    commands = [
        struct.pack("<6I", 0x32, 24, 1, macos[0] << 16 | macos[1] << 8, 0, 0),
        *(naming(0xC, name, 3) for name in needs),
        *(naming(0x80000018, name, 3) for name in weak),
        *(naming(0x8000001C, folder, 0) for folder in rpaths),
    ]
    number = {"x86_64": 0x01000007, "arm64": 0x0100000C}[machine]
    header = struct.pack("<8I", 0xFEEDFACF, number, 0, 6, len(commands), sum(map(len, commands)), 0, 0)
    return header + b"".join(commands) + INIT * module


def universal(*images):
    header, offset = struct.pack(">II", 0xCAFEBABE, len(images)), 8 + 20 * len(images)
    for image in images:
        header += struct.pack(">5I", struct.unpack_from("<I", image, 4)[0], 0, offset, len(image), 0)
        offset += len(image)
    return header + b"".join(images)


def pe(machine="x86_64", needs=("KERNEL32.dll",), dotnet=False, module=False):
    base = 0x1000
    thunks = base + 20 * (len(needs) + 1)
    table, names = b"", b""
    for name in needs:
        table += struct.pack("<5I", thunks, 0, 0, thunks + 16 + len(names), thunks)
        names += name.encode() + b"\0"
    content = (table + bytes(20) + struct.pack("<QQ", 1 << 63 | 1, 0) + names + INIT * module).ljust(
        1024, b"\0"
    )
    directories = [(0, 0)] * 16
    directories[1], directories[14] = (base, len(table) + 20), (base * dotnet, 72 * dotnet)
    optional = struct.pack("<H22xQII16xII44xI", 0x20B, 1 << 32, base, 512, 2 * base, 512, 16)
    optional += b"".join(struct.pack("<II", *each) for each in directories)
    number = {"x86_64": 0x8664, "x86": 0x14C, "arm64": 0xAA64}[machine]
    header = struct.pack("<2s58xI4sHH12xHH", b"MZ", 64, b"PE", number, 1, len(optional), 0x2022) + optional
    section = struct.pack("<8s4I12xI", b".idata", len(content), base, len(content), 512, 0x40000040)
    return (header + section).ljust(512, b"\0") + content
