"""Django's migration graph, as one chain for each app."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from posixpath import dirname

from wheelgate.checks.database.graph import Chain, Node, arranged
from wheelgate.checks.database.headers import DjangoHeader, Key, django_header
from wheelgate.python.evaluator.values import HOLE
from wheelgate.python.index.index import index_of
from wheelgate.python.nodes import string_of
from wheelgate.python.parsing import parse_expression
from wheelgate.python.summary.model import Assignment, Class
from wheelgate.wheel.contents import Contents

_CONTRIB = frozenset({"admin", "auth", "contenttypes", "flatpages", "redirects", "sessions", "sites"})


def django_chains(contents: Contents, paths: list[str]) -> Iterator[Chain]:
    headers = {path: django_header(contents, path) for path in paths}
    apps: dict[str, dict[str, str]] = defaultdict(dict)
    for path in paths:
        apps[dirname(path)][path.rpartition("/")[2].removesuffix(".py")] = path
    usual = set(map(_usual_label, apps))
    labels = {folder: _label(contents, folder, names, headers, usual) for folder, names in apps.items()}
    graph = _AppGraph(headers, apps, labels)
    nodes, cyclic = arranged(graph.nodes.values())
    members = defaultdict(list)
    for node in nodes:
        members[dirname(node.path)].append(node)
    for folder, own in members.items():
        yield Chain("django", own, labels[folder], [node for node in own if node.path in cyclic])


class _AppGraph:
    def __init__(
        self, headers: dict[str, DjangoHeader], apps: dict[str, dict[str, str]], labels: dict[str, str]
    ) -> None:
        self._apps = apps
        self._labels = labels
        uses = Counter(labels.values())
        self._folders = {label: folder for folder, label in labels.items() if uses[label] == 1}
        self._squashes = {
            (dirname(path), name): path
            for path, header in headers.items()
            for label, name in header.replaces
            if label == labels[dirname(path)] and apps[dirname(path)].get(name) != path
        }
        self.nodes = {path: Node(path, name) for names in apps.values() for name, path in names.items()}
        for path, header in headers.items():
            self._link(self.nodes[path], header)

    def _link(self, node: Node, header: DjangoHeader) -> None:
        folder = dirname(node.path)
        node.replaces = tuple(name for _, name in header.replaces)
        squash = self._squashes.get((folder, node.id))
        node.is_replaced = squash is not None
        node.after += [squash] if squash else []
        standing = self.nodes[self._standing(node.path)]
        for key in header.dependencies:
            home = self._home(key, folder)
            may_be_here = home == folder or HOLE in key[0]
            if may_be_here and HOLE in "".join(key) and (HOLE in key[1] or key[1] in self._apps[folder]):
                node.has_unknown_parent = True
            elif home and HOLE not in key[1] and not key[1].startswith("__"):
                self._depend(node, standing, home, key)
        for key in header.run_before:
            if later := self._apps.get(self._home(key, folder), {}).get(key[1]):
                (self.nodes[later].parents if dirname(later) == folder else self.nodes[later].after).append(
                    node.path
                )

    def _depend(self, node: Node, standing: Node, home: str, key: Key) -> None:
        parent = self._apps[home].get(key[1]) or self._squashes.get((home, key[1]))
        if parent is None:
            node.missing += [] if node.is_replaced else [".".join(key)]
            return
        stand_in = self._standing(parent)
        if parent != node.path or not node.replaces:
            node.after.append(parent)
        if home == dirname(node.path) and stand_in != standing.path and not node.is_replaced:
            node.parents.append(stand_in)

    def _home(self, key: Key, folder: str) -> str:
        """The folder of the app that `key` names. Empty if that is in another distribution."""
        if key[0] == self._labels[folder]:
            return folder
        home = self._folders.get(key[0], "")
        return "" if key[0] in _CONTRIB and key[1] not in self._apps.get(home, ()) else home

    def _standing(self, path: str) -> str:
        """The migration itself, or the squash that stands in for it."""
        seen = set()
        while path not in seen:
            seen.add(path)
            path = self._squashes.get((dirname(path), self.nodes[path].id), path)
        return path


def _usual_label(folder: str) -> str:
    *above, last = folder.split("/")
    return above[-1] if above and "migrations" in last else last


def _label(
    contents: Contents, folder: str, names: dict[str, str], headers: dict[str, DjangoHeader], usual: set[str]
) -> str:
    """The label by which the app's migrations name each other, unless its AppConfig gives one."""
    config = f"{dirname(folder)}/apps.py"
    if config in contents and (declared := _declared_label(contents, config)):
        return declared
    default = _usual_label(folder)
    votes = Counter(
        label
        for own, path in names.items()
        for label, name in (*headers[path].dependencies, *headers[path].replaces)
        if name in names and name != own and (label == default or label not in usual | _CONTRIB)
    )
    return default if default in votes or not votes else votes.most_common(1)[0][0]


def _declared_label(contents: Contents, path: str) -> str | None:
    classes = [each for each in index_of(contents).summary(path).bindings if isinstance(each, Class)]
    labels = (each for owner in classes for each in owner.block.bound.get("label", ()))
    found = {string_of(parse_expression(each.value)) for each in labels if isinstance(each, Assignment)}
    return found.pop() if len(found) == 1 else None
