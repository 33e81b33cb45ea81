"""The import names of well-known distributions, where they cannot be guessed, and what each always brings."""

from functools import cache

from wheelgate.graphs import reachable

# Names that are only a shared prefix: `google.protobuf` and `google.auth` come from different projects.
NAMESPACES = frozenset({"azure", "backports", "google", "jaraco", "ruamel", "sphinxcontrib", "zope"})

# One line for each set of distributions: the import names that they provide.
_NAMES = """
absl-py: absl
antlr4-python3-runtime: antlr4
apache-airflow apache-airflow-core apache-airflow-task-sdk: airflow
apache-flink: pyflink
argon2-cffi: argon2
attrs: attr attrs
audioop-lts: audioop
beautifulsoup4 bs4: bs4
biopython: Bio BioSQL
cattrs: cattr cattrs
cffi: cffi _cffi_backend
cx-oracle: cx_Oracle
cython: Cython cython pyximport
discord-py py-cord: discord
django-cors-headers: corsheaders
django-filter: django_filters
djangorestframework: rest_framework
djangorestframework-simplejwt: rest_framework_simplejwt
dnspython: dns
enum34: enum
faiss-cpu faiss-gpu: faiss
fonttools: fontTools
futures: concurrent
gdal: osgeo
gitpython: git
google-api-core: google.api_core
google-api-python-client: googleapiclient apiclient
google-auth: google.auth google.oauth2
googleapis-common-protos: google.api google.rpc google.type google.longrunning google.logging google.cloud
grpcio: grpc
grpcio-health-checking: grpc_health
grpcio-reflection: grpc_reflection
grpcio-status: grpc_status
grpcio-tools: grpc_tools
hydra-core: hydra
ipython: IPython
legacy-cgi: cgi cgitb
llama-cpp-python: llama_cpp
markdown-it-py: markdown_it
matplotlib: matplotlib mpl_toolkits pylab
msgpack-python: msgpack
mysql-connector-python: mysql
mysqlclient mysql-python: MySQLdb
nvidia-ml-py nvidia-ml-py3: pynvml
opencv-python opencv-python-headless opencv-contrib-python opencv-contrib-python-headless: cv2
paddlepaddle paddlepaddle-gpu: paddle
pdfminer-six: pdfminer
pillow pillow-simd: PIL
progressbar2: progressbar
proto-plus: proto
protobuf: google.protobuf
psycopg2 psycopg2-binary: psycopg2
py-cpuinfo: cpuinfo
pyasyncore: asyncore
pycairo: cairo
pycryptodome pycrypto: Crypto
pycryptodomex: Cryptodome
pydispatcher: pydispatch
pygithub: github
pygobject: gi
pyhumps: humps
pyjwt: jwt
pymongo: pymongo bson gridfs
pymupdf: fitz pymupdf
pynacl: nacl
pyobjc pyobjc-core pyobjc-framework-cocoa: objc AppKit Foundation Cocoa CoreFoundation Quartz PyObjCTools
pyopengl: OpenGL
pyopenssl: OpenSSL
pyserial: serial
pysocks: socks sockshandler
pytest: pytest _pytest py
python-dateutil: dateutil
python-docx: docx
python-dotenv: dotenv
python-json-logger: pythonjsonlogger
python-lsp-server: pylsp
python-multipart: multipart python_multipart
python-telegram-bot: telegram
pythonnet: clr System
pyusb: usb
pywavelets: pywt
pywin32 pypiwin32: pythoncom pywintypes winerror ntsecuritycon servicemanager win32*
pywinpty: winpty
pyyaml: yaml _yaml
pyzmq: zmq
ruamel-yaml: ruamel.yaml
scikit-image: skimage
scikit-learn: sklearn
scikit-optimize: skopt
setuptools: setuptools pkg_resources distutils _distutils_hack
tf-nightly tensorflow-cpu tensorflow-macos: tensorflow
toolz: toolz tlz
torch: torch torchgen functorch
websocket-client: websocket
wxpython: wx
zope-interface: zope.interface
"""

# Distributions that build their own API on others, and so cannot stop requiring them.
_BRINGS = """
aiobotocore: botocore aiohttp
aiohttp: yarl multidict
alembic: sqlalchemy mako
apache-airflow: sqlalchemy pendulum jinja2 attrs
azure-core: requests typing-extensions
boto3: botocore s3transfer
botocore: urllib3 python-dateutil jmespath
celery: kombu billiard vine click
dash: flask plotly
datasets: pyarrow pandas huggingface-hub
django: asgiref sqlparse
djangorestframework: django
fastapi: starlette pydantic
flask: werkzeug jinja2 itsdangerous click blinker
geopandas: pandas shapely pyproj
google-api-core: google-auth protobuf googleapis-common-protos proto-plus grpcio requests
google-api-python-client: google-api-core httplib2
google-cloud-*: google-api-core
googleapis-common-protos grpcio-status grpcio-tools proto-plus onnx: protobuf
grpcio-status grpcio-tools: grpcio
httpx: httpcore anyio
ipykernel: ipython jupyter-client
ipython jupyter-core: traitlets
ipywidgets: ipython
jax: jaxlib numpy scipy
jinja2 mako werkzeug: markupsafe
jsonschema: referencing
jupyter-client: jupyter-core pyzmq tornado
jupyter-server: jupyter-client nbformat nbconvert jinja2
jupyterlab notebook: jupyter-server
langchain langchain-* langgraph: langchain-core pydantic
lightning pytorch-lightning torchvision torchaudio: torch
matplotlib pandas scipy opencv-python opencv-python-headless h5py numba torchvision tensorflow: numpy
mcp openai anthropic: pydantic httpx
mkdocs: markdown jinja2 pyyaml
motor: pymongo
msrest azure-*: azure-core
numba: llvmlite
pandas: python-dateutil
pydantic: pydantic-core annotated-types typing-extensions
pydantic-settings: pydantic python-dotenv
pyopenssl paramiko: cryptography
pytest: pluggy
requests: urllib3 certifi idna
rich: pygments markdown-it-py
scikit-learn scikit-image: scipy joblib
seaborn: matplotlib pandas
sphinx: docutils jinja2 pygments
sqlmodel: sqlalchemy pydantic
starlette: anyio
statsmodels xarray: pandas
textual: rich
transformers: huggingface-hub tokenizers safetensors numpy tqdm
twisted: zope-interface attrs
typer uvicorn: click
wagtail: django djangorestframework django-modelcluster django-taggit
"""


def _table(text: str) -> dict[str, list[str]]:
    table: dict[str, list[str]] = {}
    for line in text.strip().splitlines():
        keys, _, values = line.partition(": ")
        for key in keys.split():
            table.setdefault(key, []).extend(values.split())
    return table


@cache
def known_names() -> dict[str, list[str]]:
    return _table(_NAMES)


@cache
def _brings() -> dict[str, list[str]]:
    return _table(_BRINGS)


@cache
def well_known_imports() -> frozenset[str]:
    """Import names whose provider is no mystery, in lower case."""
    projects = {*_brings(), *(each for brought in _brings().values() for each in brought)}
    projects |= {"six", "packaging", "typing-extensions", "importlib-metadata", "tomli", "psutil", "pytz"}
    listed = {name.lower() for names in known_names().values() for name in names}
    return frozenset(listed | {project.replace("-", "_") for project in projects})


def with_companions(project: str) -> set[str]:
    """The distribution and those that it is sure to install."""

    def brought_by(name: str) -> list[str]:
        words = name.split("-")
        keys = (name, f"{words[0]}-*", f"{'-'.join(words[:2])}-*")
        return [each for key in keys for each in _brings().get(key, ())]

    return set(reachable([project], brought_by))
