# Any image will do whose `python` is 3.11 or newer and has pip. No compiler is needed.
ARG BASE_IMAGE=python:3.15-slim

FROM ${BASE_IMAGE} AS build
ENV PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore
COPY requirements/build.txt requirements/runtime.txt /source/
RUN python -m venv --without-pip /opt/wheelgate \
    && python -m pip --python /opt/wheelgate/bin/python install --quiet --no-compile --no-deps \
        --require-hashes --only-binary :all: --requirement /source/runtime.txt \
    && python -m pip install --quiet --no-compile --no-deps --target /backend \
        --require-hashes --only-binary :all: --requirement /source/build.txt
COPY pyproject.toml README.md /source/
COPY src /source/src
COPY entrypoint.py /opt/wheelgate/
# Each job starts a new container, so what is not compiled here is compiled on every run.
RUN cd /source \
    && PYTHONPATH=/backend python -m hatchling build --target wheel \
    && python -m pip --python /opt/wheelgate/bin/python install --quiet --no-compile --no-deps --no-index dist/*.whl \
    && python -m compileall -q -j 0 --invalidation-mode unchecked-hash /opt/wheelgate/lib

FROM ${BASE_IMAGE}
COPY --from=build /opt/wheelgate /opt/wheelgate
# The official images ship the standard library without bytecode. This compiles the part that we load.
RUN ["/opt/wheelgate/bin/python", "-I", "-c", "import wheelgate.github.action"]
# No shell, which would drop inputs with a hyphen in their name. The path is absolute since the job sets
# PATH, and -I keeps modules in the workspace from shadowing ours. GitHub requires root and sets the workdir.
ENTRYPOINT ["/opt/wheelgate/bin/python", "-I", "/opt/wheelgate/entrypoint.py"]
