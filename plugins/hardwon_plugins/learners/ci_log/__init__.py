"""CI logs, and the output of test runners, compilers and linters. A log is read in one pass."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from hardwon.plugin import Proposal, Signal
from hardwon_plugins.learners.ci_log import jobs, lines, wording
from hardwon_plugins.learners.ci_log.patterns import SERVICE, TESTS, TOOLS, Service, Test, Tool
from hardwon_plugins.learners.machine import failed_tests, lessons
from hardwon_plugins.learners.machine.errors import SOURCE_SUFFIX
from hardwon_plugins.learners.machine.failed_tests import MAX_TESTS, FailedTest
from hardwon_plugins.learners.machine.places import Places

_MAX_STEPS = 500
_STRUCTURED = re.compile(r'\s*+(?:\{\s*+["}]|\[\s*+[{"\]]|<[?!A-Za-z]|#!/(?!.* -\w*e))')
_DOCUMENT = re.compile(r"\s*+(?:---\n[\w-]++:|#{1,3} \w.*\n\n|\w.*\n[=-]{3,}\n\n)")
# Lines that a program's source or a person's notes can hold as well as a log.
_INCONCLUSIVE = (
    *(None, Service.COMMAND, Service.TRACE, Service.OWN_REPORT),
    *(Test.END, Test.NUMBERED),
    *(Tool.FILE, Tool.HEADING),
)


class CiLogLearner:
    name = "ci-log"
    description = "CI logs"

    def understands(self, signal: Signal) -> float:
        if _STRUCTURED.match(signal.head):
            return 0
        start = [x for x in islice(lines.read(signal.head.split("\n")), 300) if x.text]
        if len(start) > 2 and sum(bool(line.time) for line in start) > 0.9 * len(start):
            return 0.7
        if _DOCUMENT.match(signal.head) or re.fullmatch(SOURCE_SUFFIX, signal.path.suffix):
            return 0
        texts = _outside_fences(line.text for line in lines.read(signal.lines()))
        return 0.3 if any(map(_is_tool_output, texts)) else 0

    def learn(self, signal: Signal) -> Iterator[Proposal]:
        places = Places(signal)
        tests: list[FailedTest] = []
        found: list[Proposal] = []
        incomplete = False
        for number, step in enumerate(jobs.failed_steps(lines.read(signal.lines()))):
            if number >= _MAX_STEPS or len(tests) >= MAX_TESTS:
                incomplete = True
                break
            incomplete = incomplete or step.tests.full
            if failed := wording.tests_of(step, places):
                tests += failed
            elif proposal := wording.proposal(step, places):
                found.append(proposal)
        if incomplete:
            signal.warn(f"{signal.name}: holds too many failures; read only the first ones")
        return lessons.capped(signal, [*found, *failed_tests.proposals(tests, places)])


def _outside_fences(texts: Iterable[str]) -> Iterator[str]:
    """A document that quotes a log is no log."""
    fenced = False
    for text in texts:
        if text.lstrip().startswith("```"):
            fenced = not fenced
        elif not fenced:
            yield text


def _is_tool_output(text: str) -> bool:
    if re.fullmatch(r"\s*+\w*+:?", text):  # One word, such as `OK`, proves nothing.
        return False
    tool = TOOLS.match(text.lstrip())[0]
    if tool in (Tool.ERROR, Tool.EXCEPTION) and text[0].isspace():  # As likely a key in YAML.
        return False
    kinds = (SERVICE.match(text)[0], TESTS.match(text.lstrip())[0], tool)
    return text.startswith("##[error]") or any(kind not in _INCONCLUSIVE for kind in kinds)
