"""An organisation's own checks: the decorator for them, and loading the files that the settings name."""

import importlib
import importlib.util
import re
import sys
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType

from pulumi_inference.checks.api import CHECKS, PREVIEW_WARNINGS, Check, Rule, Severity, Unchecked, Violation
from pulumi_inference.checks.stack import Stack
from pulumi_inference.loading.services import Loaded
from pulumi_inference.reading.errors import InvalidInputError, LocatedError, not_one_of
from pulumi_inference.render.rendered import Rendered

# With `waive.` before it, an id has to fit the name of an annotation.
_ID = re.compile(r"[a-z]([-a-z0-9]{0,55}[a-z0-9])?")


def check(id: str, severity: Severity = "error") -> Callable[[Rule], Check]:
    """Makes a check of a function that takes a `Rendered` and a `Stack`, and yields each `Violation`.

    It runs in every stack whose setting `checks` names its file or module.

    :param id: Starts its findings, and names it in waivers.
    :param severity: `error` stops an update, and `warning` does not.
    """
    if not (isinstance(id, str) and _ID.fullmatch(id)):
        raise ValueError("a check needs an id of up to 57 of a-z, 0-9 and -, as in @check('our-registry')")
    if severity not in ("error", "warning"):
        raise ValueError(f"the severity {not_one_of(severity, ('error', 'warning'))}")
    return lambda rule: Check(id, severity, " ".join((rule.__doc__ or "").split()), rule)


def _failure_of(error: BaseException) -> str:
    """Words an exception in the user's code as one line, with the place that raised it."""
    package = str(Path(__file__).parent.parent)
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith((package, "<", importlib.__path__[0]))]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{place}"


def _guarded(rule: Rule, rendered: Rendered, stack: Stack) -> list[Violation | Unchecked]:
    """Runs a rule of the user's. One that fails has judged nothing, and must not pass for that."""
    try:
        results = list(rule(rendered, stack) or ())
        if not all(isinstance(result, Violation) and isinstance(result.field, tuple) for result in results):
            raise TypeError("it must yield Violation(field, message), with a tuple of keys as the field")
    except Exception as error:
        return [Violation((), f"the check itself failed: {_failure_of(error)}")]
    return results


def _import_file(file: Path) -> ModuleType:
    name = f"pulumi_inference_checks_{file.stem}"
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec
    assert spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _checks_in(source: str, folder: Path) -> list[Check]:
    # Pulumi runs a program with the project's folder on the path, and the command line must find the same.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    module = _import_file(folder / source) if source.endswith(".py") else importlib.import_module(source)
    return [value for value in vars(module).values() if isinstance(value, Check)]


def load_own_checks(loaded: Loaded) -> dict[str, Check]:
    """Returns the checks that the setting `checks` names, by id. Raises InvalidInputError."""
    checks: dict[str, Check] = {}
    problems: list[LocatedError] = []
    for index, source in enumerate(loaded.settings.checks):
        messages = []
        try:
            found = _checks_in(source, loaded.settings_folder)
        except (Exception, SystemExit) as error:
            messages.append(f"cannot be loaded: {_failure_of(error)}")
        else:
            if not found:
                messages.append("has no function with the decorator pulumi_inference.check")
            for own in found:
                if (
                    own.id in CHECKS
                    or own.id in PREVIEW_WARNINGS
                    or checks.setdefault(own.id, own) is not own
                ):
                    messages.append(f"another check has the id {own.id!r}. Choose a new one")
        problems += [loaded.locate_setting(message, ("checks", index)) for message in messages]
    if problems:
        raise InvalidInputError(problems)
    return {id: own._replace(rule=partial(_guarded, own.rule)) for id, own in checks.items()}
