"""Finds the command lines that the baseline accepts and the candidate refuses."""

from collections.abc import Iterator

from wheelgate.checks.interfaces.commands.reading import CommandReader
from wheelgate.checks.interfaces.commands.tree import FLAG, Command, CommandParameter
from wheelgate.checks.interfaces.differences import Differences, Doubt, Problem, Weight
from wheelgate.checks.interfaces.framework import reading_of
from wheelgate.plaintext import count, some_of
from wheelgate.rules.comparison import Comparison

_WIDTHS = ("integer", "number", "text")
_MAX_SHOWN = 10


def compare(comparison: Comparison, found: Differences) -> None:
    before, after = (reading_of(side, CommandReader) for side in (comparison.old, comparison.new))
    for name, new in after.scripts.items():
        old = before.scripts.get(name)
        if old and new:
            walk = _CommandWalk(found, before.script_doubts[name], after.script_doubts[name])
            walk.command(name, name, old, new, ("--help",), ("--help",))
        elif old:
            found.unread[f"`{name}`"] = {Doubt("it is no longer seen to run click, typer or argparse")}


class _CommandWalk:
    """`path` names a command, and `line` is the shortest command line that reached it in the baseline."""

    def __init__(self, found: Differences, old_doubts: set[Doubt], new_doubts: set[Doubt]) -> None:
        self._found = found
        self._old_doubts = old_doubts
        self._new_doubts = new_doubts
        self._seen: set[tuple[Command, Command]] = set()

    def command(
        self,
        path: str,
        line: str,
        old: Command,
        new: Command,
        old_help: tuple[str, ...],
        new_help: tuple[str, ...],
    ) -> None:
        if (old, new) in self._seen:
            return
        self._seen.add((old, new))
        self._found.unread[f"`{path}`"] = {
            each
            for each in new.parameter_doubts | new.command_doubts | self._new_doubts
            if not each.is_external
        }
        lost_above = set(old_help) - set(new_help)
        old_help = old_help if old.help_flags is None else old.help_flags
        new_help = new_help if new.help_flags is None else new.help_flags
        helps = [
            CommandParameter("help", (each,), old.place, FLAG) for each in old_help if each not in lost_above
        ]
        whole = " ".join([line, *_required_words(old)])
        self._options(
            path, line, old, new, [each for each in helps if each.title not in old.options], new_help
        )
        for problem in self._arguments(whole, old, new):
            self._found.report(path, new.place, problem)
        shortened = {full: name for name, full in new.respelled.items()}
        for name, child in old.commands.items():
            spellings = (name, old.respelled.get(name), shortened.get(name))
            if twin := next((new.commands[each] for each in spellings if each in new.commands), None):
                self.command(f"{path} {name}", f"{whole} {name}", child, twin, old_help, new_help)
            elif (
                new.commands
                or len(new.arguments) <= len(old.arguments)
                or not _allows(new.arguments[-1], name)
            ):
                self._lost_command(path, whole, name, old, new)
        if not old.command_doubts:
            known = {*old.commands, *old.respelled.values()}
            self._found.added += [
                f"The command `{path} {name}`" for name in new.commands if name not in known
            ]

    def _is_gone(self, subject: str, name: str, before: set[Doubt], now: set[Doubt]) -> bool:
        return self._found.is_gone(subject, name, before | self._old_doubts, now | self._new_doubts)

    def _lost_command(self, path: str, line: str, name: str, old: Command, new: Command) -> None:
        subject = f"{path} {name}"
        if self._is_gone(subject, name, old.command_doubts, new.command_doubts):
            names = [other for other, each in old.commands.items() if each is old.commands[name]]
            what = "alias" if any(each in new.commands for each in names) else "command"
            problem = Problem(f"The {what} `{subject}` is gone", _fails(f"{line} {name}"))
            self._found.report(subject, new.place, problem)

    def _options(
        self,
        path: str,
        line: str,
        old: Command,
        new: Command,
        helps: list[CommandParameter],
        new_help: tuple[str, ...],
    ) -> None:
        found, now, kept = self._found, new.options, set()
        for option in [*(each for each in old.parameters if each.flags), *helps]:
            twins = {flag: now.get(flag) or _abbreviated(new, flag) for flag in option.flags}
            kept |= set(twins.values())
            start = " ".join([line, *_required_words(old, option)])
            if lost := tuple(flag for flag, twin in twins.items() if not twin and flag not in new_help):
                flag = CommandParameter("", lost, old.place).title
                if self._is_gone(f"{path} {flag}", flag, old.parameter_doubts, new.parameter_doubts):
                    problem = _lost_option(
                        path, flag, lost, _words(start, flag, _values(option)), new.strictness
                    )
                    found.report(f"{path} {flag}", new.place, problem)
            for flag, twin in {twin: (flag, twin) for flag, twin in reversed(twins.items()) if twin}.values():
                flag = option.title if twins[option.title] is twin else flag
                for problem in _option_problems(f"{path} {flag}", start, flag, option, twin):
                    found.report(f"{path} {flag}", twin.place, problem)
        for option in dict.fromkeys(each for each in now.values() if each not in kept):
            subject = f"{path} {option.title}"
            if option.is_required and not (old.parameter_doubts - new.parameter_doubts):
                weight: Weight = "likely" if old.parameter_doubts else "certain"
                problem = Problem(
                    f"`{subject}` is new and required", _fails(line, *_required_words(old)), weight
                )
                found.report(subject, option.place, problem)
            elif not old.parameter_doubts - new.parameter_doubts:
                found.added.append(f"The option `{subject}`")

    def _arguments(self, line: str, old: Command, new: Command) -> Iterator[Problem]:
        was, now = old.arguments, new.arguments
        if new.needs_command and old.needs_command is False and not was:
            yield Problem("it now needs a subcommand", _fails(line))
        elif new.needs_command and not old.commands and len(was) > len(now):
            first = was[0].accepts if isinstance(was[0].accepts, frozenset) else {was[0].title}
            if refused := sorted(
                first - new.commands.keys()
            ):  # Its own code may have dispatched on the word.
                yield Problem(
                    "it now needs a subcommand", _fails(line.replace(was[0].title, refused[0])), "likely"
                )
        is_regrouped = bool(old.commands) != bool(new.commands)
        if old.parameter_doubts != new.parameter_doubts or (is_regrouped and len(was) != len(now)):
            return
        if (before := _span(was)) and (after := _span(now)):
            weight: Weight = (
                "likely" if any(not each.is_external for each in new.parameter_doubts) else "certain"
            )
            if after[0] > before[0]:
                text = f"it now needs {count(int(after[0]), 'argument')}, where it needed {int(before[0])}"
                yield Problem(text, _fails(line), weight)
            if after[1] < before[1]:
                extra = ["ARG"] * min(int(max(after[1] + 1 - before[0], 0)), _MAX_SHOWN)
                limit = f"at most {count(int(after[1]), 'argument')}" if after[1] else "no arguments"
                weight = "likely" if new.strictness == "likely" else weight
                yield Problem(f"it now takes {limit}", _fails(line, *extra), weight)
        names = [[each.title for each in side] for side in (was, now)]
        shared = [[name for name in side if all(name in other for other in names)] for side in names]
        if shared[0] != shared[1]:
            yield Problem(f"its arguments went `{' '.join(names[0])}` → `{' '.join(names[1])}`", "", "likely")
        elif len(was) == len(now) or names[0] == names[1][: len(was)]:
            for argument, twin in zip(was, now, strict=False):
                if narrowed := _narrowed(argument, twin):
                    words = line.split(" ")
                    shown = [narrowed[1] if word == argument.title else word for word in words]
                    hurts = _fails(*shown, "" if shown != words else narrowed[1])
                    yield Problem(f"`{argument.title}` {narrowed[0]}", hurts)


def _lost_option(path: str, flag: str, lost: tuple[str, ...], line: str, weight: Weight) -> Problem:
    others = some_of([f"`{each}`" for each in lost if each != flag])
    text = f"The option `{path} {flag}` is gone{others and f', with {others}'}"
    hurts = _fails(line) if weight == "certain" else f"In `{line}`, it is now left over as an unknown option."
    return Problem(text, hurts, weight, f"The option `{flag}` is gone")


def _option_problems(
    subject: str, start: str, flag: str, old: CommandParameter, new: CommandParameter
) -> Iterator[Problem]:
    if new.is_required and old.is_required is False:
        yield Problem(f"`{subject}` is now required", _fails(start))
    if old.arity and new.arity and new.arity[0] > old.arity[0]:
        needed = "a value" if new.arity[0] == 1 else count(int(new.arity[0]), "value")
        yield Problem(f"`{subject}` now needs {needed}", _fails(start, flag, _values(old, old.arity[0])))
    elif old.arity and new.arity and new.arity[1] < old.arity[1]:
        limit = f"at most {count(int(new.arity[1]), 'value')}" if new.arity[1] else "no value"
        shown = _values(old, max(new.arity[1] + 1, old.arity[0]))
        yield Problem(f"`{subject}` now takes {limit}", _fails(start, flag, shown))
    elif old.arity != FLAG and (narrowed := _narrowed(old, new)):
        yield Problem(f"`{subject}` {narrowed[0]}", _fails(start, flag, narrowed[1]))


def _narrowed(old: CommandParameter, new: CommandParameter) -> tuple[str, str] | None:
    """What changed, and a value that is now refused."""
    was, now = old.accepts, new.accepts
    if was is None or now is None:
        return None
    if isinstance(was, frozenset):
        if lost := sorted(each for each in was if not _allows(new, each)):
            return f"no longer accepts {some_of([f'`{each}`' for each in lost], _MAX_SHOWN)}", lost[0]
        recased = (
            case(each) for each in sorted(was) for case in (str.swapcase, str.title) if old.ignores_case
        )
        refused = next((each for each in recased if not _allows(new, each)), None)
        return ("is now case-sensitive", refused) if refused else None
    if isinstance(now, frozenset):
        return f"now accepts only {some_of([f'`{each}`' for each in sorted(now)], _MAX_SHOWN)}", "OTHER"
    if _WIDTHS.index(now) < _WIDTHS.index(was):
        return f"now accepts only {now}s", "1.5" if was == "number" else "TEXT"
    return None


def _allows(parameter: CommandParameter, value: str) -> bool:
    accepts = parameter.accepts
    if isinstance(accepts, frozenset):
        return value in accepts or (
            parameter.ignores_case is not False and value.lower() in map(str.lower, accepts)
        )
    digits = value.lstrip("-").replace(".", "", 1 if accepts == "number" else 0)
    return accepts in (None, "text") or digits.isdecimal()


def _abbreviated(command: Command, flag: str) -> CommandParameter | None:
    if not (command.takes_abbreviations and flag.startswith("--")):
        return None
    longer = {each for name, each in command.options.items() if name.startswith(flag)}
    return longer.pop() if len(longer) == 1 else None


def _span(arguments: list[CommandParameter]) -> tuple[float, float] | None:
    """The fewest and the most values that they take together."""
    fewest = most = 0.0
    for each in arguments:
        if each.arity is None or each.is_required is None:
            return None
        fewest, most = fewest + each.arity[0] * each.is_required, most + each.arity[1]
    return fewest, most


def _values(option: CommandParameter, number: float | None = None) -> str:
    value = min(option.accepts) if isinstance(option.accepts, frozenset) else "VALUE"
    fewest = option.arity[0] if option.arity else 0
    return " ".join([value] * min(int(fewest if number is None else number), _MAX_SHOWN))


def _required_words(command: Command, without: CommandParameter | None = None) -> list[str]:
    needed = (each for each in command.parameters if each.is_required and each is not without)
    return [f"{each.title} {_values(each)}".rstrip() if each.flags else each.title for each in needed]


def _words(*words: str) -> str:
    return " ".join(filter(None, words))


def _fails(*words: str) -> str:
    return f"`{_words(*words)}` now fails."
