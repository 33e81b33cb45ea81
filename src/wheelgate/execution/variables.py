"""The environment variables that a build gets. uv hands its own on to every build that it runs."""

import os
import re

from wheelgate.redaction import FORGE_TOKEN, is_secret_name

_ALLOWED = re.compile(
    # Paths, and what a system needs to start a program.
    r"PATH|PATHEXT|HOME|USER|USERNAME|LOGNAME|USERPROFILE|HOMEDRIVE|HOMEPATH|(?:LOCAL)?APPDATA|XDG_\w+_(?:HOME|DIRS?)"
    r"|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|OS|PROGRAMDATA|(?:COMMON)?PROGRAM(?:FILES(?:\(X86\))?|W6432)"
    r"|PROCESSOR_ARCHITECTURE|NUMBER_OF_PROCESSORS|PYENV_(?:ROOT|VERSION)|NETRC"
    # The locale, proxies and certificates.
    r"|LANG|LANGUAGE|LC_[A-Z]+|TZ|PYTHONUTF8|(?:HTTPS?|ALL|NO)_PROXY"
    r"|SSL_CERT_(?:FILE|DIR)|SSL_CLIENT_CERT|(?:REQUESTS|CURL)_CA_BUNDLE|PIP_CERT|GIT_SSL_CAINFO|CARGO_HTTP_CAINFO"
    # Compilers, and where they look.
    r"|CC|CXX|CPP|FC|F77|F90|AR|AS|LD|RANLIB|LDSHARED|(?:C|CXX|CPP|F|LD|ARCH|MAKE|RUST)FLAGS|SOURCE_DATE_EPOCH"
    r"|CPATH|C(?:PLUS)?_INCLUDE_PATH|(?:(?:DY)?LD_)?LIBRARY_PATH|PKG_CONFIG(?:_PATH|_LIBDIR)?"
    r"|CMAKE_(?:ARGS|GENERATOR|PREFIX_PATH|TOOLCHAIN_FILE|BUILD_PARALLEL_LEVEL)"
    r"|(?:CARGO|RUSTUP|CUDA|JAVA)_HOME|RUSTC|RUSTUP_TOOLCHAIN|CUDA_PATH|GOROOT|GOPATH"
    r"|SDKROOT|DEVELOPER_DIR|MACOSX_DEPLOYMENT_TARGET"
    r"|INCLUDE|LIB|LIBPATH|DISTUTILS_USE_SDK|V[SC]INSTALLDIR|VCTOOLSINSTALLDIR|VSCMD_ARG_TGT_ARCH|WINDOWSSDK(?:DIR|VERSION)"
    # uv's settings that hold neither a secret nor an address.
    r"|UV_(?:(?:CACHE|CREDENTIALS|PYTHON_INSTALL)_DIR|NO_CACHE|CONCURRENT_\w+|HTTP_RETRIES|\w+_TIMEOUT|OFFLINE"
    r"|NATIVE_TLS|SYSTEM_CERTS|INSECURE_HOST|INDEX_STRATEGY|KEYRING_PROVIDER|LINK_MODE|COMPILE_BYTECODE|STACK_SIZE"
    r"|NO_(?:SYSTEM_)?CONFIG|EXCLUDE_NEWER|PRERELEASE|TORCH_BACKEND|BUILD_CONSTRAINT|NO_BUILD_ISOLATION|GIT_LFS"
    r"|NO_(?:BINARY|BUILD)_PACKAGE|PYTHON_(?:DOWNLOADS|PREFERENCE)|(?:NO_)?MANAGED_PYTHON|PREVIEW(?:_FEATURES)?"
    r"|SKIP_WHEEL_FILENAME_CHECK)",
    re.IGNORECASE,
)
_MISLEADING = re.compile(
    r"INPUT_.*|PYTHON(?:PATH|HOME)|VIRTUAL_ENV"
    # These would change what is installed, or where.
    r"|UV_(?:PYTHON|SYSTEM_PYTHON|CONSTRAINT|OVERRIDE|EXCLUDE|REQUIRE_HASHES|VENV_SEED|NO_BINARY|NO_BUILD)"
    # A Git hook sets these, and a build would then work on the user's repository.
    r"|GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)"
)
_OF_A_FORGE = re.compile(
    r"(?:^|[_-])(?:GH|GHE|GITHUB|GL|GLAB|GITLAB|GITEA|GITEE|FORGEJO|CODEBERG|BITBUCKET|AZURE_DEVOPS)_?(?:[_-]|TOKEN)"
    r"|^ACTIONS_|^CI_(?:JOB|BUILD|DEPLOY|REGISTRY|DEPENDENCY_PROXY|TRIGGER|NETRC)_|^SYSTEM_ACCESSTOKEN$",
    re.IGNORECASE,
)
_OF_AN_INDEX = re.compile(r"(?:PIP|UV)_(?:DEFAULT_|EXTRA_)?INDEX")
_SHORTEST_TOKEN = 8


def for_other_code() -> dict[str, str]:
    """For the build of a dependency or an sdist, which may be a stranger's."""
    return {name: value for name, value in os.environ.items() if _ALLOWED.fullmatch(name)}


def for_own_build() -> dict[str, str]:
    """Without any forge's tokens, also inside values such as `CI_REPOSITORY_URL`. An index keeps its login."""
    tokens = {
        name: each
        for name, each in os.environ.items()
        if (_OF_A_FORGE.search(name) and is_secret_name(name)) or re.fullmatch(FORGE_TOKEN, each)
    }
    kept = {name: value for name, value in for_tools().items() if name not in tokens}
    for token in (each for each in tokens.values() if len(each) >= _SHORTEST_TOKEN):
        kept |= {name: each.replace(token, "") for name, each in kept.items() if not _OF_AN_INDEX.match(name)}
    return kept


def for_tools() -> dict[str, str]:
    """For a step that runs no package's code, such as a clone or the download of a Python."""
    return {name: value for name, value in os.environ.items() if not _MISLEADING.fullmatch(name)}
