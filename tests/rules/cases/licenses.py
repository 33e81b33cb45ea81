from tests.rules.table import fires, quiet
from tests.support.wheels import WheelSpec

RULE = "license-changed"
MIT = "(c) 2020 Example\n\nPermission is hereby granted, free of charge, to any person\nobtaining a copy"
APACHE = "Apache License\nVersion 2.0, January 2004\n\n" + "Terms and conditions. " * 10
BUSL = "Business Source License 1.1\n\n" + "Terms. " * 40 + "Change License: Apache 2.0"


def stating(*lines, files=()):
    lines = [f"Classifier: License :: OSI Approved {line}" if line[:2] == "::" else line for line in lines]
    return WheelSpec({"pkg/__init__.py": "", **dict(files)}, metadata=tuple(lines))


def shipping(path, text=MIT):
    return stating("License: MIT", files={path: text})


def differs(old, new):
    return fires(RULE, f"{old} to {new}", stating(old), stating(new), "License")


def respelled(old, new):
    return [quiet(RULE, f"{a[:60]} to {b[:60]}", stating(a), stating(b)) for a, b in ((old, new), (new, old))]


SPDX = "License-Expression: "
CASES = [
    fires(
        RULE,
        "another",
        stating("License: MIT"),
        stating(SPDX + "BUSL-1.1"),
        "License",
        says="`MIT` to `BUSL-1.1`",
    ),
    differs(":: MIT License", ":: Apache Software License"),
    differs("License: GPLv2", "License: GPLv3"),
    differs(":: GNU Lesser General Public License v3 (LGPLv3)", SPDX + "GPL-3.0-only"),
    differs("License: GPL", "License: GNU Affero General Public License"),
    differs("License: BSD 2-Clause", SPDX + "BSD-3-Clause"),
    differs(SPDX + "MIT OR Apache-2.0", SPDX + "MIT"),
    differs(SPDX + "MIT OR Apache-2.0", SPDX + "MIT AND Apache-2.0"),
    differs(SPDX + "CC-BY-4.0", SPDX + "CC-BY-NC-4.0"),
    differs("License: Apache 2.0", "License: Example Community License"),
    differs("License: MIT", SPDX + "LicenseRef-Example"),
    fires(
        RULE,
        "a stale classifier",
        stating("License: MIT", ":: MIT License"),
        stating("License: Proprietary", ":: MIT License"),
        "License",
    ),
    *respelled(":: MIT License", SPDX + "MIT"),
    *respelled(":: BSD License", SPDX + "BSD-3-Clause AND Zlib"),
    *respelled(":: Apache Software License", "License: Apache License, Version 2.0"),
    *respelled("License: Apache 2", SPDX + "Apache-2.0"),
    *respelled("License: new BSD", "License: 3-clause BSD"),
    *respelled(":: GNU General Public License v3 or later (GPLv3+)", SPDX + "GPL-3.0-or-later"),
    *respelled(":: GNU Lesser General Public License v2 (LGPLv2)", SPDX + "LGPL-2.1-only"),
    *respelled(":: Mozilla Public License 2.0 (MPL 2.0)", SPDX + "MPL-2.0"),
    *respelled(":: Zope Public License", SPDX + "ZPL-2.1"),
    *respelled("License: Proprietary", SPDX + "LicenseRef-Example"),
    *respelled(SPDX + "MIT OR Apache-2.0", "License: (apache-2.0 or mit)"),
    *respelled("License: " + MIT.replace("\n", "\n        ") * 2, SPDX + "MIT"),
    *respelled("License: UNKNOWN", SPDX + "MIT"),
    *respelled("License: LICENSE.txt", SPDX + "MIT"),
    fires(
        RULE,
        "file gone",
        shipping(".dist-info/LICENSE"),
        stating("License: MIT"),
        "License",
        says="no longer ships",
    ),
    fires(
        RULE,
        "only the text",
        shipping(".dist-info/LICENSE", APACHE),
        shipping(".dist-info/LICENSE", BUSL),
        "License",
        says="`Apache 2` to `BUSL 1.1`",
    ),
    quiet(
        RULE,
        "file moved",
        shipping(".dist-info/LICENSE"),
        shipping(".dist-info/licenses/LICENSE.md", MIT + "\n"),
    ),
    quiet(
        RULE,
        "file moved out of the package",
        shipping("pkg/LICENSE"),
        shipping(".dist-info/licenses/COPYING"),
    ),
    quiet(RULE, "file renamed", shipping(".dist-info/LICENSE"), shipping(".dist-info/licenses/MIT.txt")),
    quiet(
        RULE,
        "a new year",
        shipping(".dist-info/LICENSE"),
        shipping(".dist-info/LICENSE", MIT.replace("2020", "2021")),
    ),
    quiet(RULE, "a vendored one goes", shipping("pkg/_vendor/six/LICENSE"), stating("License: MIT")),
]
