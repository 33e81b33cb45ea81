"""What a file is, judged by its path: build output with a changing name, clutter, a library, a secret."""

import re
from bisect import bisect_left
from collections.abc import Iterable

_WEB_ASSET = r"\.(?:[cm]?js|css|wasm|svg|png|jpe?g|gif|webp|avif|ico|woff2?|ttf|otf|eot|json|mp[34])"
_ASSET_END = rf"(?:\.\w+)?{_WEB_ASSET}(?:\.map|\.gz|\.br|\.LICENSE\.txt)*$"
# Hexadecimal, with a digit and a letter, so that it is neither a word nor a date.
_HEX = r"(?<![a-zA-Z0-9])(?:(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{%d,}|\d{16,})(?![a-zA-Z0-9])"
# Vite, Rollup and esbuild put eight characters of base 64 or 32 before the suffix, and number any twins.
_SHORT_HASH = rf"(?:^|[-./])([\w-]{{8}}|[\w-]{{20,22}})(?=\d\d?\.js(?:\.map)?$|{_ASSET_END})"
_WORDS = r"(?:(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}(?![a-z]))\d*+[-_]*+|v?\d++[-_]*+)+"
# In the name of a script or a style sheet, eight hexadecimal digits of any kind are a hash.
_SCRIPT = r"\.(?:[cm]?js|css)(?:\.map)?$"
_BUNDLER_FOLDERS = ("/_next/static/", "/_nuxt/", "/_app/immutable/", "/_astro/")
_VERSION = r"\d+(?:[._]\d+)+(?:\.?(?:a|b|rc|dev|post)\d+)*|(?<=\.so\.)\d+|(?<=[-.])\d+(?=\.(?:dylib|dll)$)"

_CLUTTER_FOLDERS = frozenset(
    {"__pycache__", "__MACOSX", ".git", ".github", ".idea", ".vscode", ".ipynb_checkpoints", ".mypy_cache"}
    | {".pytest_cache", ".ruff_cache"}
)
_CLUTTER_SUFFIXES = (
    *(".pyc", ".pyo", ".orig", ".rej", ".bak", ".swp", "~", ".ds_store", "thumbs.db"),
    *(".gitignore", ".gitkeep", ".gitattributes"),
)
_TOOL_SETTINGS = (".eslint", ".prettier", ".editorconfig", ".babelrc", ".npmignore", ".flake8", ".pylintrc")
_NOTES = r"(?i)(?:licen[cs]es?|copying|notices?|authors|readme|changelog|changes)(?:[-_.][\w.-]*)?"
_NOTE_SUFFIXES = ("", "txt", "md", "rst", "apache", "apache2", "bsd", "mit", "lesser")

_CREDENTIAL_FILES = frozenset(
    {".pypirc", ".netrc", "_netrc", ".git-credentials", ".pgpass", ".htpasswd", "credentials.tfrc.json"}
)
_CREDENTIAL_PATHS = ("/.aws/credentials", "/.docker/config.json", "/.kube/config", "/.streamlit/secrets.toml")
_SAMPLE_WORDS = frozenset({"example", "sample", "template", "tmpl", "tpl", "dist", "j2", "jinja", "jinja2"})
_KEY_FILES = frozenset({"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"})
_PRIVATE_KEY = (
    rb"-----BEGIN (?:[A-Z]+ )?PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn])*+[\w+/]|PuTTY-User-Key-File-\d:"
)


def hash_named(removed: Iterable[str], added: Iterable[str]) -> set[str]:
    """Those of `removed` that a bundler named after their content, or after its own run."""
    found = set()
    doubtful = []
    for path in removed:
        if _has_plain_hash(path) or _is_scrambled(path):
            found.add(path)
        elif re.search(_SHORT_HASH, path):
            doubtful.append(path)
    # A hash can happen to read like words. Its successor or its neighbours then give it away.
    successors = {
        re.sub(_SHORT_HASH, "*", path)
        for path in added
        if doubtful and (_is_scrambled(path) or _is_suffixed_script(path))
    }
    folders = {path.rpartition("/")[0] for path in found}
    return found | {
        path
        for path in doubtful
        if re.sub(_SHORT_HASH, "*", path) in successors
        or (path.rpartition("/")[0] in folders and not re.search(rf"/[\w-]{{8}}{_ASSET_END}", path))
    }


def _is_scrambled(path: str) -> bool:
    short = re.search(_SHORT_HASH, path)
    return short is not None and not re.fullmatch(_WORDS, short[1])


def _is_suffixed_script(path: str) -> bool:
    return bool(re.search(rf"\w[-.][\w-]{{8}}{_SCRIPT}", path))


def _has_plain_hash(path: str) -> bool:
    if re.search(rf"[-./][0-9a-f]{{8,}}(?:\.\w+)?{_SCRIPT}", path):
        return True
    shortest = 6 if re.search(_ASSET_END, path) else 8
    return any(folder in path for folder in _BUNDLER_FOLDERS) or bool(re.search(_HEX % shortest, path))


def without_versions(path: str) -> str:
    """`libfoo.so.1.2` and `libfoo.so.1.3` are one file, as are `jquery-3.6.0.js` and `jquery-3.7.1.js`."""
    return re.sub(_VERSION, "*", re.sub(r"\.(?:cpython-|cp|pypy)\d+[\w-]*(?=\.\w+$)", "", path))


def is_folder(sorted_paths: list[str], path: str) -> bool:
    following = bisect_left(sorted_paths, f"{path}/")
    return any(each.startswith(f"{path}/") for each in sorted_paths[following : following + 1])


def is_build_helper(path: str) -> bool:
    """What auditwheel, delocate, delvewheel and mypyc add, under names of their own choosing."""
    *folders, filename = path.split("/")
    bundled = any(folder.endswith((".libs", ".dylibs")) for folder in folders)
    return bundled or "__mypyc" in filename or filename.startswith(".load-order-")


def is_clutter(path: str) -> bool:
    """What tools leave behind, and installation records, the wheel's own or vendored."""
    *folders, filename = path.split("/")
    is_leftover = filename.lower().endswith(_CLUTTER_SUFFIXES) or filename.startswith(_TOOL_SETTINGS)
    return is_leftover or any(
        folder in _CLUTTER_FOLDERS or folder.endswith((".dist-info", ".egg-info")) for folder in folders
    )


def is_note(path: str) -> bool:
    """A licence, README or the like, which people read and programs do not."""
    filename = path.rpartition("/")[2]
    suffix = filename.rpartition(".")[2].lower() if "." in filename else ""
    return filename.endswith(".LICENSE.txt") or (
        suffix in _NOTE_SUFFIXES and bool(re.fullmatch(_NOTES, filename))
    )


def is_shared_library(path: str) -> bool:
    return bool(re.search(r"\.(?:so(?:\.\d+)*|dylib|dll|pyd)$", path))


def runs_at_start(path: str) -> bool:
    """Only a `.pth` file directly in site-packages does. One in a folder usually holds model weights."""
    hook = path.removesuffix(".py").removesuffix("/__init__") in ("sitecustomize", "usercustomize")
    return hook or (path.endswith(".pth") and (path.startswith(".data/data/") or "/" not in path))


def secret_by_name(path: str) -> str | None:
    """What a file of this name usually holds, if that is a secret."""
    filename = path.rpartition("/")[2].lower()
    if not _SAMPLE_WORDS.isdisjoint(re.split(r"[-_.]", filename)) or "{{" in path:
        return None
    if filename == ".envrc" or filename.startswith(".env.") or filename.endswith(".env"):
        return "an environment file"
    if filename in _CREDENTIAL_FILES or f"/{path}".endswith(_CREDENTIAL_PATHS):
        return "a credentials file"
    if filename in _KEY_FILES or filename.endswith((".p12", ".pfx", ".jks", ".keystore", ".ppk")):
        return "a private key or key store"
    if filename.endswith(".tfstate"):
        return "Terraform state"
    return "part of a Git repository" if f"/{path}".endswith("/.git/config") else None


def holds_private_key(content: bytes) -> bool:
    return (b"PRIVATE KEY" in content or b"PuTTY" in content) and bool(re.search(_PRIVATE_KEY, content))
