"""Stores that the tests of the HTML pages share."""

from hardwon_plugins.upkeep.review.queue import REASON_TEXT

OVERDUE = {"status": "approved", "due": "2001-01-01"}
REPORT, PRIVATE_NOTE = "The proxy was removed in May", "Staging needs the VPN"


def fill_queue(repo, memory):
    """Put a record in the queue for every reason, and return the reasons by id, in its order."""
    repo.write("pay.py", "def pay():\n    return 1\n")
    repo.commit()
    memory.remember("Pay returns cents.", anchors="pay.py::pay")
    repo.write("pay.py", "def pay():\n    return 2\n")
    for text, more in (("Retry twice.", {}), ("Parse input.", {"guards": {"forbid": "eval"}})):
        note = memory.remember(text, files="*", by="agent", tier="project", **more)
        file = repo.root / memory.approve(note.id).location
        file.write_text(file.read_text().replace("twice.", "once.").replace("eval", "exec"))
    repo.lesson("proxy", "Go through the proxy.")
    memory.report_wrong("proxy", REPORT)
    repo.lesson("z-grave", "Lock the ledger.", status="proposed", severity="high")
    repo.lesson("a-mild", "Sort the imports.", status="proposed")
    memory.remember(PRIVATE_NOTE, by="agent")
    repo.lesson("risk", "We accept one replica.", review=OVERDUE)
    repo.lesson("fine", "Nothing is wrong with this one.")
    repo.lesson("lapsed", "It is over.", review=OVERDUE, expires="2002-01-01")
    queue = {row["record"]["id"]: row["reason"] for row in repo.json("review")["queue"]}
    # Only `review --cues` lists a wide lesson.
    missing = REASON_TEXT.keys() - {*queue.values(), "wide"}
    assert not missing, f"add a record that waits as {missing}"
    return queue


def break_a_guard(repo):
    """Make a change that breaks a guard, under two opposite lessons and after a related fix."""
    guard = {"forbid": r"eval\(", "action": "block"}
    repo.lesson("eval", "Never call eval.", files=["src/*"], guards=[guard])
    repo.lesson("for", "Always use npm to install packages.", files=["src/*"])
    repo.lesson("against", "Never use npm to install packages.", files=["src/*"])
    repo.write("src/a.py", "x = 0\n")
    repo.commit()
    repo.write("src/a.py", "x = 1\n")
    repo.commit("Fix the crash when we install packages\n\nIt crashed because x was zero.")
    repo.write("src/a.py", "x = 1\ny = eval(x)\n")
