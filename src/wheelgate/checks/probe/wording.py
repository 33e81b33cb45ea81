"""What a finding says about the environments that show it."""

import re
import shlex
from collections.abc import Sequence

from wheelgate.plaintext import count, quoted, some_of
from wheelgate.probe_results import AS_APP, WITHOUT_DJANGO, Failure, Setup, StepFailure, Trial

NOTHING_IMPORTED = "So the probe could import nothing of the wheel."

_MAX_VERSIONS = 6
_MAX_FRAMES = 8


def where(setups: Sequence[Setup]) -> str:
    """`on Python 3.9 and 3.13`, and whatever else all these setups have in common."""
    text = f"on Python {some_of(list(dict.fromkeys(each.python for each in setups)))}"
    text += " with the oldest dependencies allowed" if all(each.floors for each in setups) else ""
    if all(each.extras for each in setups):
        text += f" {'and' if ' with ' in text else 'with'} `[{','.join(setups[0].extras)}]`"
    if all(each.added for each in setups):
        text += f", beside {some_of(list(map(quoted, setups[0].added)))}"
    return text


def not_probed(filenames: Sequence[str]) -> list[str]:
    """One note for a whole run, since a release may have dozens of such wheels."""
    named = some_of([f"`{each}`" for each in filenames], 3)
    return (
        [f"{count(len(filenames), 'wheel')} for another system or Python went unprobed: {named}."]
        if named
        else []
    )


def versions_line(trial: Trial, failure: Failure, own: str) -> list[str]:
    """The dependencies that the failure involves, else those that the baseline has in another version.

    Else those at their floors.
    """
    old, new = trial.old.versions, trial.new.versions
    involved = [each for each in failure.projects if each in new and each != own]
    differing = [
        each for each in sorted({*old, *new}) if old and old.get(each) != new.get(each) and each != own
    ]
    listed = [
        (f"`{each} {new[each]}`" if each in new else f"no `{each}`")
        + (f" (baseline: {old.get(each, 'none')})" if each in differing else "")
        for each in involved or differing or [it for it in trial.lowered if it in new]
    ]
    return [f"Installed: {some_of(listed, _MAX_VERSIONS)}."] if listed else []


def reproduction(trial: Trial, failure: Failure | None, *command: str) -> str:
    """If an import names the project that is too old, that one pin is enough."""
    lowered = [each for each in trial.lowered if each in trial.new.versions]
    if failure and "ImportError" in failure.bases and not failure.in_dependency:
        lowered = [each for each in lowered if each in failure.projects] or lowered
    packages = [*trial.wheels, *trial.setup.added, *(f"{it}=={trial.new.versions[it]}" for it in lowered)]
    words = ["uv", "run", "--isolated", "--no-project", "--python", trial.setup.python, *trial.options]
    words += [word for each in packages for word in ("--with", each)]
    return f"Reproduce: `{' '.join(map(_for_shell, [*words, *command])).replace('`', '')}`"


def _for_shell(word: str) -> str:
    """Code with single quotes is easier to read in double ones."""
    return f'"{word}"' if "'" in word and not re.search(r'["$`!\\]', word) else shlex.quote(word)


def failure_in_words(failure: StepFailure) -> str:
    """An exception, or how a command ended with its last line."""
    if failure.is_exception:
        return quoted(failure.text)
    return failure.text + "".join(f" after {quoted(each)}" for each in failure.output[-1:])


def traceback_line(failure: Failure | StepFailure) -> list[str]:
    steps = [quoted(f"{path}:{line}") for path, line in failure.frames]
    if len(steps) > _MAX_FRAMES:
        steps[_MAX_FRAMES // 2 : -_MAX_FRAMES // 2] = ["…"]
    return [f"Traceback: {' → '.join(steps)}"] if steps else []


def loading(target: str, failure: Failure) -> tuple[str, ...]:
    module, _, attribute = target.removesuffix(WITHOUT_DJANGO).partition(":")
    if target.endswith(AS_APP):
        code = ""
    elif not all(part.isidentifier() for part in module.split(".")):
        code = f"__import__({module!r})"
    else:
        code = f"from {module} import {attribute.partition('.')[0]}" if attribute else f"import {module}"
    return "python", "-I", "-c", "; ".join(filter(None, [failure.prelude, code]))
