"""Learn from CI logs and the output of test runners, compilers and linters, in one pass."""

import re
from collections.abc import Iterator
from itertools import islice

from hardwon.plugin import Proposal, Signal
from hardwon_plugins.learners.ci_log import go_events, jobs, lines, step_lessons
from hardwon_plugins.learners.ci_log.patterns import SERVICE, TESTS, TOOLS, Service, Test, Tool
from hardwon_plugins.learners.fences import outside_fences
from hardwon_plugins.learners.tool_output import failed_tests, lessons
from hardwon_plugins.learners.tool_output.errors import SOURCE_SUFFIX
from hardwon_plugins.learners.tool_output.failed_tests import MAX_TESTS, FailedTest
from hardwon_plugins.learners.tool_output.repo_view import RepoView

_MAX_STEPS = 500
_DATA_OR_SCRIPT = re.compile(r'\s*+(?:\{\s*+["}]|\[\s*+[{"\]]|<[?!A-Za-z]|#!/(?!.* -\w*e))')
_DOCUMENT = re.compile(r"\s*+(?:---\n[\w-]++:|#{1,3} \w.*\n\n|\w.*\n[=-]{3,}\n\n)")
# These kinds of line also occur in source code and notes, so they do not identify a log.
_INCONCLUSIVE = (
    *(None, Service.COMMAND, Service.TRACE, Service.OWN_REPORT),
    *(Test.END, Test.NUMBERED),
    *(Tool.FILE, Tool.HEADING),
)


class CiLogLearner:
    name = "ci-log"
    description = "CI logs"

    def understands(self, signal: Signal) -> float:
        if go_events.EVENT.match(signal.head.lstrip()):
            return 0.7
        if _DATA_OR_SCRIPT.match(signal.head):
            return 0
        start = [line for line in islice(lines.read(signal.head.split("\n")), 300) if line.text]
        if len(start) > 2 and sum(bool(line.time) for line in start) > 0.9 * len(start):
            return 0.7
        if _DOCUMENT.match(signal.head) or re.fullmatch(SOURCE_SUFFIX, signal.path.suffix):
            return 0
        # A document that only quotes a log is not a log.
        texts = outside_fences((line.text for line in _read(signal)), ("```",))
        return 0.3 if any(map(_is_tool_output, texts)) else 0

    def learn(self, signal: Signal) -> Iterator[Proposal]:
        repo = RepoView(signal)
        tests: list[FailedTest] = []
        found: list[Proposal] = []
        incomplete = False
        for number, step in enumerate(jobs.failed_steps(_read(signal))):
            if number >= _MAX_STEPS or len(tests) >= MAX_TESTS:
                incomplete = True
                break
            incomplete = incomplete or step.tests.full
            if failed := step_lessons.failed_tests_in(step, repo):
                tests += failed
            elif proposal := step_lessons.proposal(step, repo):
                found.append(proposal)
        if incomplete:
            signal.warn(f"{signal.name}: too many failures; only the first ones were read")
        return lessons.merge_and_limit(signal, [*found, *failed_tests.proposals(tests, repo)])


def _read(signal: Signal) -> Iterator[lines.Line]:
    return lines.read(go_events.as_text(signal.lines()))


def _is_tool_output(text: str) -> bool:
    if re.fullmatch(r"\s*+\w*+:?", text):  # A single word, such as `OK`, could be anything.
        return False
    tool = TOOLS.match(text.lstrip())[0]
    if tool in (Tool.ERROR, Tool.EXCEPTION) and text[0].isspace():  # It could be a YAML key.
        return False
    kinds = (SERVICE.match(text)[0], TESTS.match(text.lstrip())[0], tool)
    return text.startswith("##[error]") or any(kind not in _INCONCLUSIVE for kind in kinds)
