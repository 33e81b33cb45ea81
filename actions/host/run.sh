#!/usr/bin/env bash
# Installs the locked requirements into an environment of their own, and runs the action's run.py there.
# actions/probe uses it too, and has further requirements.
set -eu
here=$GITHUB_ACTION_PATH
tools=$RUNNER_TEMP/wheelgate-host
# The image's Python, which parses every wheel that the container action does.
newest=3.15
locks=(--requirement "$here/../../requirements/runtime.txt")
venv=gate
if [ -e "$here/requirements.txt" ]; then
  locks+=(--requirement "$here/requirements.txt")
  venv=probe
fi
host_python=python3 python=$tools/$venv/bin/python
if [ "${RUNNER_OS:-}" = Windows ]; then
  host_python=python python=$tools/$venv/Scripts/python.exe
fi

# install_on PYTHON [FLAG]: fails if uv cannot get that Python, or a requirement has no wheel for it.
install_on() {
  [ -n "$1" ] && rm -rf "$venv" && "$uv" venv --quiet --no-project --python "$@" "$venv" || return
  # Nothing has bytecode yet, and a second core is idle until the check starts.
  "$python" -I -m compileall -qq "$here/../../src" >/dev/null 2>&1 &
  "$uv" pip install --quiet --python "$python" --no-deps --require-hashes --only-binary :all: "${locks[@]}" &&
    touch "$venv/complete"
}

install() (
  # Away from the workspace, where a pull request could put a uv.toml or a .venv.
  mkdir -p "$tools" && cd "$tools" || exit
  # These are meant for the job's own project, and would conflict with the lock.
  unset PIP_CONSTRAINT PIP_REQUIRE_VIRTUALENV PIP_USER UV_CONSTRAINT UV_OVERRIDE UV_EXCLUDE_NEWER UV_SYSTEM_PYTHON
  export PIP_ROOT_USER_ACTION=ignore UV_CACHE_DIR=$tools/cache UV_PYTHON_INSTALL_DIR=$tools/python
  if [ -n "${PIP_INDEX_URL:-}" ] && [ -z "${UV_DEFAULT_INDEX:-}${UV_INDEX_URL:-}" ]; then
    export UV_DEFAULT_INDEX=$PIP_INDEX_URL
  fi
  if ! uv=$(command -v uv || command -v ./bin/uv); then
    uv=./bin/uv
    # The rest of that lock may need a newer Python than the job's.
    sed -n '/^uv==/,/[0-9a-f][[:space:]]*$/p' "$here/../probe/requirements.txt" >uv.txt
    "$host_python" -I -m pip install --quiet --disable-pip-version-check --no-cache-dir --no-compile --target . \
      --no-deps --require-hashes --only-binary :all: --requirement uv.txt || exit
  fi
  [ ! -e "$venv/complete" ] || exit 0
  if [ -n "${WHEELGATE_PYTHON:-}" ]; then
    install_on "$WHEELGATE_PYTHON"
    exit
  fi
  own=$("$host_python" -I -c 'import sys; sys.stdout.write(sys.executable * (sys.version_info >= (3, 11)))')
  {
    # The probe tries wheels on the Python that runs it, so that stays the job's.
    [ "$venv" = probe ] && install_on "$own" && exit
    # An old uv would take a pre-release for the bare version.
    install_on ">=$newest.1,==$newest.*" && exit
    for older in 3.14 3.13 3.12 "$own"; do
      install_on "$older" --no-python-downloads && exit
    done
  } 2>/dev/null
  install_on ">=3.11"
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
