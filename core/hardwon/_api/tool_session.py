"""What a model has done and been told since its tools were made."""

from collections.abc import Iterable

from hardwon._base.text import printable

_MAX_WARNINGS = 3
_INDEX_COMMAND = "`hardwon index"


class ToolSession:
    """The state that the calls of one set of tools share.

    Attributes:
        drafted: The ids of the leads that have a draft.
        skipped: The ids of the leads that were skipped.
    """

    def __init__(self) -> None:
        self.drafted: set[str] = set()
        self.skipped: set[str] = set()
        self._told_of_index = False

    def progress(self) -> str:
        """Return a sentence that counts each finished lead once, or "" before the first."""
        if not (self.drafted or self.skipped):
            return ""
        skipped = self.skipped - self.drafted
        return f"Leads so far: {len(self.drafted)} drafted, {len(skipped)} skipped."

    def warnings(self, warnings: Iterable[str]) -> list[str]:
        """Return the warnings to show. One about a partial index is shown once, for the user."""
        shown: list[str] = []
        for warning in map(printable, warnings):
            if len(shown) == _MAX_WARNINGS:
                break
            if _INDEX_COMMAND not in warning:
                shown.append(warning)
            elif not self._told_of_index:
                self._told_of_index = True
                shown.append(f"carry on, and tell the user when you finish: {warning}")
        return shown
