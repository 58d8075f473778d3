"""The script that `match_process` starts. It answers each question with matches, or an error."""

import faulthandler
import marshal
import signal
import sys
from functools import lru_cache
from typing import Any


@lru_cache(maxsize=96)  # Guards take turns, and each asks about both versions of every file.
def _parse(text: str, language: str) -> Any:
    from ast_grep_py import SgRoot

    return SgRoot(text, language).root()


def main() -> None:
    while True:
        sys.path, seconds, config, language, text = marshal.load(sys.stdin.buffer)
        # Both timers end the process without the GIL. The first counts only the CPU's time.
        if counts_cpu := hasattr(signal, "setitimer"):
            signal.setitimer(signal.ITIMER_PROF, seconds)
        faulthandler.dump_traceback_later(seconds + (3 if counts_cpu else 0), exit=True)
        answer: list[tuple[int, int]] | str
        try:
            ranges = (node.range() for node in _parse(text, language).find_all(config))
            answer = [(each.start.index, each.end.index) for each in ranges]
        except Exception as error:
            answer = str(error)
        except BaseException:  # A panic, whose text helps nobody.
            answer = "it cannot run this rule"
        faulthandler.cancel_dump_traceback_later()
        sys.stdout.buffer.write(marshal.dumps(answer))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
