"""Recognise hardwon's own reports, so that its lessons are never learned a second time."""

import re

from hardwon.plugin import Proposal, Signal
from hardwon_plugins.renderers.markdown import MARKER
from hardwon_plugins.renderers.wording import UNTRUSTED

_REPORT_START = re.compile(
    rf"(?:<!doctype html>\s*)?{MARKER}|<hardwon-memory |\d[\w, ]{{5,40}} \({UNTRUSTED}\)"
    r"|(?:Found|Stored) [\d,]+ (?:lesson|record)s?[.;]|Nothing new[.;]|No lessons (?:match|yet)\."
    r'|\{\s*"(?:hits|proposals)": ?\['
    r'|\{[^\[]{0,200}\[\s*\{\s*"tool": ?\{\s*"driver": ?\{\s*"name": ?"hardwon"'
)


class OwnOutputLearner:
    name = "own-output"
    description = "hardwon's own reports (which are skipped)"

    def understands(self, signal: Signal) -> float:
        return bool(_REPORT_START.match(signal.head.lstrip()))

    def learn(self, signal: Signal) -> list[Proposal]:
        signal.warn(f"{signal.name}: this is hardwon's own report, so it was skipped")
        return []
