"""Flags that do not reach the engine as they were meant."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import PurePosixPath

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.stack import Stack, pods_of
from pulumi_inference.engines.command_line import Origin, ShellText
from pulumi_inference.reading.errors import did_you_mean
from pulumi_inference.render.model_server import ServerPod
from pulumi_inference.render.rendered import Rendered

_FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]*")
# Word processors and web pages put these in place of dashes and quotes.
_TYPOGRAPHIC = re.compile(r"-?([\u2010-\u2015\u2212])+[a-z]|(?:--[\w-]+=)?([\u2018\u201c])|--[\w-]+(\u00a0)")
_VARIABLE = re.compile(r"\$\(([A-Z_][A-Z0-9_]*)\)|\$\{?([A-Za-z_]\w*)\}?")
# The image, the shell, a device plugin or LeaderWorkerSet sets these.
_SET_ELSEWHERE = re.compile(
    r"(LWS|TPU|KUBERNETES|NVIDIA|CUDA|NCCL|NVSHMEM|UCX)_.*|HOME|HOSTNAME|PATH|PWD|USER|RANDOM"
)
_PROGRAMS = re.compile(r"python[0-9.]*|bash|sh|exec")


def _whole_command(pod: ServerPod) -> Violation | None:
    line = pod.view.line
    for script, origin in line.shell_texts:
        words = [word for command in script.commands for word in command]
        if words and words[0].startswith("--"):
            continue
        is_program = (
            words and not words[0].startswith("-") and _PROGRAMS.fullmatch(PurePosixPath(words[0]).name)
        )
        if is_program or line.syntax.starts_engine(words):
            message = (
                f"is a whole command, which {pod.engine.name} gets after our own and refuses. Keep only its "
                "flags, or run it with `command: [/bin/bash, -c]`"
            )
            return Violation(pod.at(origin.value), message)
    return None


def _typographic(pod: ServerPod) -> Iterator[Violation]:
    for word in pod.view.line.words:
        if not word.text.isascii() and (odd := _TYPOGRAPHIC.match(word.text)):
            name = unicodedata.name(odd[odd.lastindex or 0]).lower()
            flag = re.match(r"\W*([a-z][\w-]*)", word.text) if not odd[2] else None
            where = f"--{flag[1]} is written with" if flag else "a value starts with"
            message = f"{where} a typographic character ({name}), so it is misread. Type the plain one"
            yield Violation(pod.at(word.origin.value), message, uncertain=pod.view.parses)


def _comments(pod: ServerPod, text: ShellText) -> Iterator[Violation]:
    for comment in text.script.comments:
        dropped = _FLAG.findall(comment.text)
        if comment.has_own_line and re.match(r"#+\s*--", comment.text) and len(dropped) == 1:
            dropped = []  # It was put out of use on purpose.
        # The launcher joins the variable and `args` into one line.
        if comment.ends_text and text.origin is Origin.ENV and pod.main.get("args"):
            dropped.append("all of `args`")
        if dropped:
            message = f"a # starts a comment, so the shell drops {', '.join(dropped[:5])}. Remove the comment"
            yield Violation(pod.at(text.origin.value), message, uncertain=True)


def _unset_variables(pod: ServerPod, text: ShellText) -> Iterator[Violation]:
    defined = [variable["name"] for variable in pod.main.get("env", ())]
    for expansion in list(dict.fromkeys(text.script.unresolved))[:5]:
        path = pod.at(text.origin.value)
        if expansion.startswith("${") and not expansion.endswith("}"):
            yield Violation(path, "a ${ never closes, so the pod exits at once. Close it, or quote it")
            continue
        match = _VARIABLE.fullmatch(expansion)
        if not match or pod.main.get("envFrom") or _SET_ELSEWHERE.fullmatch(name := match[1] or match[2]):
            continue
        fix = (
            ". List it earlier in `env`"
            if name in defined
            else did_you_mean(name, defined) or ". Set it in `env`"
        )
        if match[1]:
            yield Violation(path, f"{expansion} is not set here, so the shell runs it and the pod exits{fix}")
        else:
            yield Violation(path, f"{expansion} is empty unless the image sets it{fix}", uncertain=True)


def misreads(pod: ServerPod) -> list[Violation]:
    """Returns all that reaches the pod's engine otherwise than it was meant."""
    line = pod.view.line
    if not line.starts_engine or (line.uses_launcher and not line.shell_texts):
        return []
    if whole_command := _whole_command(pod):
        return [whole_command]
    violations = list(_typographic(pod))
    for text in line.shell_texts:
        violations += [*_comments(pod, text), *_unset_variables(pod, text)]
    return violations


@check("flags-misread", "error")
def flags_misread(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A comment, an unset variable, a typographic dash or a whole command among the engine's flags."""
    for _, pod in pods_of(rendered):
        yield from misreads(pod)
