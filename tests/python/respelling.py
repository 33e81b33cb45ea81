"""Writes a module in other ways that mean the same."""

import ast
import io
import keyword
import tokenize


def respelled(path, text, random):
    tree = _Imports(path, ast.parse(text), random).respelled()
    return _laid_out(ast.unparse(_bracketed(tree, random)) + "\n", random)


class _Imports(ast.NodeTransformer):
    """Standard names get other import forms and aliases. Own modules are named relatively or absolutely."""

    STANDARD = ("sys", "typing", "dataclasses", "functools", "os", "sqlalchemy", "alembic")

    def __init__(self, path, tree, random):
        self.package, self.tree, self.random = path.split("/")[:-1], tree, random
        self.spellings = {}

    def respelled(self):
        return ast.fix_missing_locations(self.visit(self.tree))

    def visit_Import(self, node):
        (alias,) = node.names
        if alias.name in self.STANDARD and self.random.random() < 0.6:
            self.spellings[alias.asname or alias.name] = local = f"_{alias.name}_module"
            return ast.Import([ast.alias(alias.name, local)])
        return node

    def visit_ImportFrom(self, node):
        if node.module in self.STANDARD:
            return [self._standard(node.module, alias.name) for alias in node.names]
        parts = [*self.package[: len(self.package) + 1 - node.level] * bool(node.level)]
        parts += node.module.split(".") if node.module else []
        if parts[0] == self.package[0] and self.random.random() < 0.5:
            node.module, node.level = ".".join(parts[1:]) or None, len(self.package)
        else:
            node.module, node.level = ".".join(parts), 0
        one_each = [ast.ImportFrom(node.module, [alias], node.level) for alias in node.names]
        return self.random.choice([node, one_each])

    def _standard(self, module, name):
        form = self.random.randrange(3)
        if form == 0:
            return ast.ImportFrom(module, [ast.alias(name)], 0)
        if form == 1:
            self.spellings[name] = local = f"_n{len(self.spellings)}"
            return ast.ImportFrom(module, [ast.alias(name, local)], 0)
        self.spellings[name] = f"_{module}_module.{name}"
        return ast.Import([ast.alias(module, f"_{module}_module")])

    def visit_Name(self, node):
        return ast.Name(self.spellings.get(node.id, node.id), node.ctx)


def _bracketed(tree, random):
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign | ast.Return) and node.value and random.random() < 0.4:
            node.value = ast.Name(f"({ast.unparse(node.value)})")
    return tree


def _laid_out(text, random):
    """Other indentation, spacing, comments, continuations and line breaks."""
    indent, pieces, depth, level, is_first = random.choice(["\t", "  ", "    "]), [], 0, 0, True
    end_of_previous = None
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        kind, word = token.type, token.string
        if kind in (tokenize.INDENT, tokenize.DEDENT):
            level += 1 if kind == tokenize.INDENT else -1
        elif kind == tokenize.NEWLINE:
            pieces.append(
                random.choice(["\n", "\n", "\n\n", "  # it's \"def\" ''' import x\n", "\n# class A:\n"])
            )
            is_first = True
        elif word.strip():
            gap = " " if token.start != end_of_previous or keyword.iskeyword(word) else ""
            if random.random() < 0.12:
                gap = random.choice(
                    [" ", "\n", "\n   ", "  # )\n "] if depth else ["  ", " \\\n", " \\\n   "]
                )
            pieces += [indent * level if is_first else gap, word]
            depth += (word in "([{") - (word in ")]}")
            is_first, end_of_previous = False, token.end
    return "".join(pieces).replace("\n", random.choice(["\n", "\r\n"]))
