#!/usr/bin/env bash
# Installs the locked requirements into an environment of their own, and runs the action's run.py there.
# actions/probe uses it too, and has further requirements.
set -eu
here=$GITHUB_ACTION_PATH
tools=$RUNNER_TEMP/wheelgate-host
host_python=python3 python=$tools/venv/bin/python
if [ "${RUNNER_OS:-}" = Windows ]; then
  host_python=python python=$tools/venv/Scripts/python.exe
fi

install() (
  # Away from the workspace, where a pull request could put a uv.toml or a .venv.
  mkdir -p "$tools" && cd "$tools" || exit
  # These are meant for the job's own project, and would conflict with the lock.
  unset PIP_CONSTRAINT PIP_REQUIRE_VIRTUALENV PIP_USER UV_CONSTRAINT UV_OVERRIDE UV_EXCLUDE_NEWER UV_SYSTEM_PYTHON
  export PIP_ROOT_USER_ACTION=ignore UV_CACHE_DIR=$tools/cache UV_PYTHON_INSTALL_DIR=$tools/python
  if [ -n "${PIP_INDEX_URL:-}" ] && [ -z "${UV_DEFAULT_INDEX:-}${UV_INDEX_URL:-}" ]; then
    export UV_DEFAULT_INDEX=$PIP_INDEX_URL
  fi
  # Nothing has bytecode yet, and a second core is idle until the check starts.
  "$host_python" -I -m compileall -qq "$here/../../src" >/dev/null 2>&1 &
  if ! uv=$(command -v uv || command -v ./bin/uv); then
    uv=./bin/uv
    # The rest of that lock may need a newer Python than the job's.
    sed -n '/^uv==/,/[0-9a-f][[:space:]]*$/p' "$here/../probe/requirements.txt" >uv.txt
    "$host_python" -I -m pip install --quiet --disable-pip-version-check --no-cache-dir --no-compile --target . \
      --no-deps --require-hashes --only-binary :all: --requirement uv.txt || exit
  fi
  # The Python that built the wheel can parse it. If that is too old for wheelgate, uv finds or fetches another.
  wanted=${WHEELGATE_PYTHON:-$("$host_python" -I -c 'import sys; sys.stdout.write(sys.executable * (sys.version_info >= (3, 11)))')}
  [ -e "$python" ] || "$uv" venv --quiet --no-project --python "${wanted:->=3.11}" venv || exit
  locks=(--requirement "$here/../../requirements/runtime.txt")
  [ ! -e "$here/requirements.txt" ] || locks+=(--requirement "$here/requirements.txt")
  "$uv" pip install --quiet --python "$python" --no-deps --require-hashes --only-binary :all: "${locks[@]}"
)

if ! install; then
  echo "::error title=wheelgate::Could not check: wheelgate's own requirements did not install. It needs uv, or a Python with pip, and an index that has them."
  echo "verdict=error" >>"$GITHUB_OUTPUT"
  exit 2
fi
# Compiles the large libraries that the run imports late.
"$python" -I -c 'import bs4, pypi_simple, vermin, jinja2' >/dev/null 2>&1 &
# Git Bash would rewrite inputs that look like paths. -I keeps modules in the workspace from shadowing ours.
MSYS2_ENV_CONV_EXCL=INPUT_ exec "$python" -I -X utf8 "$here/run.py"
