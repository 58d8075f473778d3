import pytest

POSTMORTEM = """\
# Postmortem: Refunds were paid twice (2026-03-14)

**Severity:** SEV-2

## Summary

For an hour, `POST /api/refunds/42/retry` paid customers twice. See ![a graph](graph.png).

## Timeline

- 09:12 The pager goes off.

## Root cause

`src/pay/refund.py::retry` sent a new idempotency key on each attempt.

## Lessons learned

### What went well

- Support was quick.

### Takeaways

- It was a long morning.
- A retry must reuse its idempotency key.

## Action items

| # | Action | Owner |
|---|--------|-------|
| 1 | Reconcile the ledger nightly ([issue](https://example.invalid/1)) | payments |
| 2 | Test a double retry with `pytest tests/test_refund.py` | payments |
| 3 | Publish this postmortem | payments |
"""

LINK = "\n\nSee note.md for the full account."

TEMPLATES = {
    "gaps": "# Postmortem: {{ name }}\n## Summary\n{{ summary }}\n## Root cause\nTBD\n",
    "advice": "# Postmortem\n## Summary\nProvide a brief account.\n## Root cause\n"
    "Describe the cause. Why did it happen?\n## Action items\n- [ ] Measure 1\n",
    "examples": "# Incident template\n## Summary\n[One paragraph]\n## Impact\nWho was hit?\n"
    "## Root cause\nOur cache was too small.\n",
    "fields": "# <标题>\n- 日期：YYYY-MM-DD\n- 相关：<文件>\n"
    "## 症状\n观察到的现象。\n## 根因\n实际机制。\n",
    "questions": "# Incident title - DD/MM/YYYY\n## Timeline\n_Do this first._\n## Cause\n"
    "_Keep it short._\n### Detection\n> Did an alarm ring?\n### Escalation\n> Who came?\n",
    "labels": "## Summary\n## Impact\n- Start:\n- End:\n- Users:\n## Timeline\n## Root cause\n",
    "credit": "From our wiki.\n# Title\n## Summary\n## Timeline\n## Root cause\n",
    "guide": "# Postmortem process\n## Timeline\nUse UTC.\n## Root cause\nBlame no one.\n",
    "index": "# Postmortems\nEach outage gets one.\n## Timeline\nIn UTC.\n## Impact\nIn users.\n",
    "headings": "# Postmortem\n## Summary\n## Timeline\n## Root cause\n<!-- Be blameless. -->\n",
}

NOT_INCIDENTS = {
    "readme": "# tool\n\nRetries failed jobs.\n\n## Install\n\n`pip install tool`\n\n## Usage\n\n"
    "Always call `run()` first.\n\n## License\n\nMIT\n",
    "changelog": "# Changelog\n\n## 1.2.0 - 2026-01-04\n\n### Fixed\n\n"
    "- Uploads failed because of a timeout.\n\n## 1.1.0 - 2025-11-02\n\n- Add search.\n",
    "plan": "# Search rewrite\n## Summary\nA new index.\n## Impact\nFaster pages.\n"
    "## Timeline\nSpring.\n## Next steps\nHire.\n",
    "minutes": "We met on Tuesday and talked about the roadmap. Lunch was good.\n",
}


@pytest.fixture
def learn(repo, memory):
    def learn(text, name="note.md"):
        learned = memory.learn(repo.write(name, text))
        assert not learned.failed, learned.warnings
        return [proposal.record for proposal in learned.proposals]

    return learn


def test_a_postmortem_gives_its_cause_and_rule_and_not_its_story(learn):
    (record,) = learn(POSTMORTEM)
    assert record.title == "Refunds were paid twice"
    assert "Cause: `src/pay/refund.py::retry` sent a new idempotency key" in record.body
    assert record.body.endswith("Lesson: A retry must reuse its idempotency key.")
    for story in ("pager", "Support", "graph", "morning"):
        assert story not in record.body
    assert (record.type, record.severity, record.created) == ("regression", "high", "2026-03-14")


def test_follow_ups_become_checks_with_tests_first_and_no_paperwork(learn):
    (record,) = learn(POSTMORTEM)
    assert record.checks == (
        "Test a double retry with `pytest tests/test_refund.py`",
        "Reconcile the ledger nightly",
    )
    assert record.command == "pytest tests/test_refund.py"


def test_named_files_symbols_and_routes_become_the_scope(repo, learn):
    repo.write("src/pay/refund.py")
    repo.write("tests/test_refund.py")
    (record,) = learn(POSTMORTEM)
    assert record.files == ("src/pay/refund.py", "tests/test_refund.py")
    assert record.anchors == ("src/pay/refund.py::retry",)
    assert record.routes == ("/api/refunds/{id}/retry",)
    assert record.areas == ()


def test_a_postmortem_is_recalled_only_once_it_is_approved(repo, memory):
    repo.write("src/pay/refund.py")
    (proposal,) = memory.learn(repo.write("pm.md", POSTMORTEM), apply=True).proposals
    assert not memory.recall(files=["src/pay/refund.py"]).hits
    repo.run("approve", proposal.record.id)
    (hit,) = memory.recall(files=["src/pay/refund.py"]).hits
    assert hit.record.origin.source == "pm.md"


def test_the_same_incident_by_another_way_adds_nothing(repo):
    repo.run("learn", repo.write("pm.md", POSTMORTEM), "--apply")
    assert repo.json("learn", "-", stdin=POSTMORTEM)["proposals"] == []


def test_two_incidents_of_one_title_are_two_lessons(repo, memory):
    later = POSTMORTEM.replace("2026-03-14", "2026-05-01")
    assert (
        len(memory.learn(repo.write("a.md", POSTMORTEM), repo.write("b.md", later)).proposals) == 2
    )


def test_a_traceback_gives_anchors_in_the_repository_only(repo, learn):
    repo.write("src/auth/session.py")
    repo.write("app.py")
    (record,) = learn(
        "# Login crash\n\nUsers couldn't log in, because tokens can be None.\n\n```\n"
        '  File "/usr/lib/python3/site-packages/flask/app.py", line 10, in dispatch\n'
        '  File "/srv/shop/src/auth/session.py", line 11, in current_user\n```\n'
    )
    assert record.anchors == ("src/auth/session.py::current_user",)
    assert (record.files, record.areas) == (("src/auth/session.py",), ("auth",))


def test_paths_of_the_machine_are_neither_files_nor_routes(repo, learn):
    repo.write("settings.py")
    (record,) = learn(
        "The disk filled up yesterday because settings.py logs to /var/log/app, "
        "as /etc/app/app.conf says. Node.js and/or cron did not help."
    )
    assert (record.files, record.routes) == (("/settings.py",), ())


def test_an_informal_note_is_sorted_by_its_words(learn):
    (record,) = learn(
        "prod went down on tuesday. turns out jobs/clean.py read the TTL as ms. "
        "fixed in the next release. never pass raw TTLs.",
        "note",
    )
    assert record.title == "Prod went down on tuesday"
    assert record.body.split("\n\n") == [
        "Cause: turns out jobs/clean.py read the TTL as ms.",
        "Lesson: never pass raw TTLs.",
        "Fix: fixed in the next release.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Incident: Mail was late\nStatus: closed\nRoot cause: the queue was full\n",
        "Mail was late\n=============\n\nRoot cause\n~~~~~~~~~~\n\nthe queue was full\n\nFix: none",
        "= Incident report: Mail was late\n\n== Root cause\n\nthe queue was full\n",
        "# RCA - Mail was late\n\n**1. Root Cause**\n\nthe queue was full\n",
        "# Mail was late: postmortem\n\n| | |\n|-|-|\n| Root cause | the queue was full |\n",
        "# 故障复盘：Mail was late\n\n## 一、根本原因\n\nthe queue was full\n",
    ],
)
def test_the_cause_is_found_however_it_is_marked(learn, text):
    (record,) = learn(text)
    assert (record.title, record.body) == ("Mail was late", "Cause: the queue was full.")
    assert record.type == "incident"


@pytest.mark.parametrize(
    "text",
    [
        "# Bug: dates off by one\nReports showed the wrong day.\nLesson: use aware times.\n",
        "# Guest admins\nA guest once got admin rights. Unknown users must be refused.\n",
        "Payouts paid twice, 2026-02-03\n\nThe bank resent a webhook and the handler ran twice.\n",
        "# Outage\nSearch was stale after a job skipped a shard.\n",
    ],
)
def test_a_note_of_a_few_lines_is_an_incident(learn, text):
    (record,) = learn(text)
    assert record.type in ("incident", "regression")


def test_a_long_essay_without_the_usual_headings_is_still_read(learn):
    (record,) = learn(
        "# Postmortem: The long night\nOn 4 May 2025 uploads failed.\n## Dusk\n"
        + "We read the graphs again. " * 150
        + "\n## Dawn\nIt turned out that a lock was never released.\n"
    )
    assert record.body.endswith("Cause: It turned out that a lock was never released.")


def test_a_slow_response_is_not_given_as_the_cause(learn):
    (record,) = learn(
        "# Postmortem: Hubs down\n## Summary\nHubs were down.\n## What didn't go well\n"
        "One engineer was on call.\n## Timeline\nDescription: an alert fires with a long text.\n"
    )
    assert record.body == "Hubs were down.\n\nWent wrong: One engineer was on call." + LINK


def test_five_whys_give_their_answers_and_not_their_questions(learn):
    whys = "".join(
        f"{n}. Why did step {n} stall for so long? Lock {n} was held. {'Nobody saw it. ' * 6}\n"
        for n in (1, 2, 3, 4)
    )
    (record,) = learn(f"# Postmortem: Stall\n## Five whys\n{whys}")
    assert record.body == "Cause: " + " ".join(f"Lock {n} was held." for n in (1, 2, 3, 4))


def test_harm_that_is_denied_is_neither_the_summary_nor_severe(learn):
    summary = "Mail sat in the queue. There was no outage, and no mail was lost."
    (record,) = learn(f"# Postmortem: Late mail\n## Summary\n{summary}\n## Cause\nA lock.\n")
    assert record.body.startswith(summary)
    assert record.severity is None


def test_the_priority_of_a_follow_up_is_not_the_severity(learn):
    (record,) = learn(
        "# Postmortem: Late mail\n## Cause\nA lock.\n## Action items\n"
        "| Action | Priority |\n|-|-|\n| Alert on lag | P0 |\n"
    )
    assert (record.severity, record.checks) == (None, ("Alert on lag",))


def test_what_never_happened_is_no_rule(learn):
    (record,) = learn(
        "# Postmortem: Late mail\n## Summary\nMail failed. The sweeper, a job, never started.\n"
        "## Cause\nA lock.\n"
    )
    assert "Lesson" not in record.body


def test_a_nested_start_time_is_the_date_and_not_the_summary(learn):
    (record,) = learn(
        "# Postmortem: Late\n## Summary\n- Duration:\n  - Start time: 4 May 2025, 09:30 (UTC)\n"
        "- Impact:\n  - Mail failed.\n## Root cause\nA lock.\n"
    )
    assert (record.created, record.body) == ("2025-05-04", "Mail failed.\n\nCause: A lock.")


def test_long_metadata_is_not_the_summary(learn):
    (record,) = learn(
        "# Postmortem: Late mail\nDuration: from 09:10 to 09:50 UTC (40 minutes)\n"
        "Incident commander: whoever was on call that week\n## Impact\nMail failed.\n"
    )
    assert record.body == "Mail failed." + LINK


@pytest.mark.parametrize(
    "opening",
    [
        "# Example postmortem\n## Uploads failed (postmortem)\n## Summary\nIt was bad.\n",
        '<h1 align="center">Uploads failed</h1>\n\n## Summary\nIt crashed.\n',
        "Postmortem: Uploads failed\n\n## Summary\nIt crashed.\n",
        "# Postmortem\nOn May 4, 2025, from 09:00 to 10:00 UTC, uploads failed.\n",
    ],
)
def test_a_title_that_is_generic_is_replaced(learn, opening):
    assert learn(f"{opening}## Root cause\nA lock.\n")[0].title == "Uploads failed"


def test_an_account_of_a_problem_and_its_solution_is_an_incident(learn):
    (record,) = learn(
        "# Double mail\n## Problem identified\nMail was sent twice.\n"
        "## Solution implemented\nA row lock.\n"
    )
    assert record.body == "Mail was sent twice.\n\nFix: A row lock." + LINK


def test_text_pasted_from_a_browser_reads_like_typed_text(learn):
    assert learn(POSTMORTEM.replace(" ", "\xa0"))[0].digest == learn(POSTMORTEM)[0].digest


def test_a_log_of_incidents_gives_one_lesson_each(learn):
    first, second = learn(
        "# Incidents\n## 2026-01-04 Disk full\nArchiving failed. Always alert on lag.\n"
        "## 11 February 2026: Login loop\n**Cause:** the cookie had no SameSite attribute.\n"
    )
    assert (first.title, first.created) == ("Disk full", "2026-01-04")
    assert (second.title, second.created) == ("Login loop", "2026-02-11")
    assert "cookie" not in first.body


@pytest.mark.parametrize(
    ("stated", "severity"),
    [("Sev 1", "critical"), ("P1", "high"), ("P1 (Critical)", "critical"), ("minor", "low")],
)
def test_severity_is_read_on_any_common_scale(learn, stated, severity):
    assert learn(POSTMORTEM.replace("SEV-2", stated))[0].severity == severity


@pytest.mark.parametrize(
    ("stated", "severity"),
    [
        ("non-critical", None),
        ("Noncritical", None),
        ("not critical", None),
        ("Not a P0", None),
        ("不严重", None),
        ("Low (not considered critical)", "low"),
        ("SEV-3, non-critical", "medium"),
        ("Downgraded from critical to minor", "low"),
        ("Critical, no workaround", "critical"),
    ],
)
def test_a_severity_that_is_denied_is_not_learned(learn, stated, severity):
    text = POSTMORTEM.replace("SEV-2", stated).replace("For an hour", "In an outage")
    assert learn(text)[0].severity == severity


@pytest.mark.parametrize(
    "aside",
    [
        "We noticed because a customer wrote in.",
        "We first thought that this was caused by the network.",
        "The root cause is still unknown.",
        "The root cause was identified at noon.",
    ],
)
def test_without_a_stated_cause_the_summary_is_quoted_and_linked(learn, aside):
    (record,) = learn(f"# Postmortem: Late mail\n## Summary\nMail failed. {aside}\n")
    assert record.body == f"Mail failed. {aside}" + LINK
    assert record.confidence < 0.5


def test_a_long_cause_keeps_the_sentence_that_states_it(learn):
    history = " ".join(f"In year {n} the team added one more queue." for n in range(40))
    (record,) = learn(f"# Postmortem: Late\n## Cause\n{history} The problem was a lock.\n")
    assert record.body.endswith("The problem was a lock." + LINK)


def test_a_date_that_is_ambiguous_is_reported_and_not_guessed(repo, memory):
    text = "# Postmortem: Late mail\nDate: 03/04/2020\n## Root cause\nThe queue was full.\n"
    learned = memory.learn(repo.write("pm.md", text))
    assert "day first or month first" in learned.warnings[0]
    assert not learned.proposals[0].record.created.startswith("2020")


def test_front_matter_declares_scope_and_labels(repo, learn):
    repo.write("src/pay/refund.py")
    front = "---\nfiles: [lib/*]\nlabels: ['area: auth', billing]\n---\n"
    (record,) = learn(front + POSTMORTEM)
    assert (record.files[0], record.areas) == ("lib/*", ("auth",))


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_blank_template_gives_no_lesson_and_says_so(repo, memory, name):
    learned = memory.learn(repo.write("pm.md", TEMPLATES[name]))
    assert (learned.proposals, learned.failed) == ((), ())
    assert ("a guide" if name in ("guide", "index") else "unfilled template") in learned.warnings[0]


def test_a_half_filled_template_keeps_what_was_written(learn):
    (record,) = learn(
        "# Postmortem: Email template broke\n## Summary\nDescribe what happened.\n"
        "## Impact\nTBD\n## Root cause\nA variable was renamed.\n## Action items\n- TODO\n"
    )
    assert (record.body, record.checks) == ("Cause: A variable was renamed.", ())


@pytest.mark.parametrize("name", NOT_INCIDENTS)
def test_ordinary_documents_are_an_unknown_format(repo, name):
    result = repo.run("learn", "-", stdin=NOT_INCIDENTS[name], code=1)
    assert "the format is unknown" in result.stderr


def test_source_code_is_not_read_as_prose(repo):
    result = repo.run("learn", repo.write("fix.py", "# Root cause\n# It failed.\nx = 1\n"), code=1)
    assert "the format is unknown" in result.stderr


def test_a_secret_is_removed_before_its_sentence_is_cut(repo):
    token = "ghp_" + "Zq7" * 12
    for padding in range(470, 520, 10):
        text = f"# Postmortem: Leak\n## Root cause\n{'x' * padding}={token} and more words.\n"
        result = repo.run("learn", "-", "--format", "json", stdin=text)
        assert "Cause" in result.stdout
        assert "Zq7" not in result.stdout + result.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_like_a_clean_one(learn, encoding):
    (saved,) = learn(POSTMORTEM.replace("\n", "\r\n").encode(encoding))
    assert saved.digest == learn(POSTMORTEM)[0].digest


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("---\nseverity: high\n" + POSTMORTEM, "the front matter never ends"),
        (POSTMORTEM + "word " * 220_000, "limit of 1 MB"),
    ],
    ids=["unclosed", "huge"],
)
def test_a_broken_document_is_named_and_the_others_are_learned(repo, text, problem):
    repo.write("bad.md", text)
    repo.write("good.md", POSTMORTEM)
    result = repo.run("learn", "bad.md", "good.md", code=1)
    assert "bad.md" in result.stderr
    assert problem in result.stderr
    assert "Refunds were paid twice" in result.stdout


@pytest.mark.parametrize("unit", ["> ", "- ", "*a ", "[", "`", "<!--"])
def test_markup_nested_without_end_does_no_harm(learn, unit):
    assert learn(f"{POSTMORTEM}\n{unit * 1500}x\n")[0].title == "Refunds were paid twice"


def test_hyphens_that_only_look_plain_are_read_as_plain(learn):
    (record,) = learn(POSTMORTEM.replace("-0", "\u20110").replace("SEV-", "SEV\u2011"))
    assert (record.created, record.severity) == ("2026-03-14", "high")


def test_front_matter_may_be_toml(learn):
    front = '+++\ntitle = "Login loop"\ndate = 2025-09-02\nseverity = "major"\n+++\n'
    (record,) = learn(f"{front}## Impact\nNobody got in.\n## Root cause\nA cookie changed.\n")
    assert (record.title, record.created, record.severity) == ("Login loop", "2025-09-02", "high")


def test_an_essay_that_calls_itself_a_postmortem_is_one(learn):
    (record,) = learn(
        "# Postmortem: a full disk\n\nWe never dropped a trial's replication slot.\n\n"
        "Anyone who makes a slot should give it an end date.\n"
    )
    assert (record.type, record.title) == ("incident", "A full disk")


def test_headings_may_be_questions(learn):
    (record,) = learn(
        "# Invoices sent twice\n# Why did it happen?\nTwo pods ran the job.\n"
        "# How did we fix it?\nIt takes a lock.\n"
    )
    assert record.body == "Cause: Two pods ran the job.\n\nFix: It takes a lock."


def test_template_prompts_are_not_the_cause(learn):
    guide = "# Postmortem\n## Impact\n* state the impact\n## Root cause\n* do not soften it\n"
    assert learn(guide) == []


def test_the_summarys_cause_stands_for_a_long_analysis_and_failed_steps_are_no_fix(learn):
    steps = " ".join(f"We looked at host {n} and saw nothing new." for n in range(40))
    (record,) = learn(
        "# Postmortem: Late\n**Summary.** Mail failed. This was caused by a lock.\n"
        f"## Root cause\n{steps}\n## Resolution\n{steps}\n"
    )
    assert record.body == "Mail failed.\n\nCause: This was caused by a lock." + LINK


def test_a_field_written_as_a_heading_is_not_the_title(learn):
    (record,) = learn("## Owner: ops\n# Overview\nOn Sept. 18th, mail failed.\n# Cause\nA lock.\n")
    assert record.title == "Mail failed"


OUTAGE = "# Outage of the shop\n## Summary\n{}\n## Root cause\nThe disk filled up.\n"


def test_quoted_logs_and_diffs_give_no_scope(learn):
    quoted = "```\nGET /v1/containers/json\n--- a/conf/dev.yaml\n+++ b/conf/dev.yaml\n```\n"
    (record,) = learn(OUTAGE.format("The shop went down.") + quoted)
    assert (record.files, record.routes) == ((), ())


def test_a_short_month_does_not_end_a_sentence(learn):
    (record,) = learn(OUTAGE.format(f"The shop went down. On Oct. 9 {'it failed and ' * 40}hung."))
    assert "Oct.\n" not in record.body


def test_a_templates_checklist_gives_no_checks(learn):
    tasks = "## Actions\n- Watch the disk\n- {{Name a task}} here\n- Sections above are filled in\n"
    assert learn(OUTAGE.format("The shop went down.") + tasks)[0].checks == ("Watch the disk",)


def test_a_long_section_of_lessons_gives_only_its_rules(learn):
    essay = "## Lessons\n" + "The team has a policy on such things. " * 30
    assert "Lesson:" not in learn(OUTAGE.format("The shop went down.") + essay)[0].body
    (record,) = learn(OUTAGE.format("The shop went down.") + essay + "We must watch disks.")
    assert record.body.endswith("Lesson: We must watch disks.")
