import copy
import subprocess
import threading

import pytest

from support import HARDWON, Repo
from support.setups import configure, counts


@pytest.fixture
def shop(repo, service):
    repo.lesson("retry", "Retry uploads on 503.", files=["src/upload.py"], severity="high")
    repo.lesson("locks", "Take the ledger lock first.")
    repo.lesson("dates", "Store dates in UTC.")
    configure(repo, service.entry())
    repo.commit()
    return repo


# What the core decides is the same for every protocol.
once = pytest.mark.parametrize("service", ["mem0"], indirect=True)


def sync(repo, service, *flags, **options):
    return repo.json("sync", service.name, *flags, **options)


def clone(repo, folder, *flags):
    repo.git("clone", "--quiet", *flags, repo.root.as_uri(), folder)
    copied = Repo(folder)
    copied.run("trust", "--yes")
    return copied


def test_a_preview_writes_nothing(shop, service):
    report = sync(shop, service)
    assert (report["added"], report["applied"]) == (["dates", "locks", "retry"], False)
    assert service.writes() == []


def test_edits_are_updated_and_retired_lessons_removed(shop, service):
    assert counts(sync(shop, service, "--apply")) == (3, 0, 0, 0)
    shop.lesson("retry", "Retry uploads twice.", title="Uploads")
    shop.run("revoke", "locks", "--reason", "wrong")
    shop.run("forget", "dates")
    report = sync(shop, service, "--apply")
    assert (report["updated"], report["removed"]) == (["retry"], ["dates", "locks"])
    assert service.texts() == ["Uploads\n\nRetry uploads twice."]
    service.requests.clear()
    assert counts(sync(shop, service, "--apply")) == (0, 0, 0, 1)
    assert service.writes() == []


def test_what_others_put_there_is_recalled_pulled_and_never_touched(shop, service):
    service.put("Uploads above 5 GB need multipart.")
    service.put("Uploads of another project.", scope="other")
    sync(shop, service, "--apply")
    external = shop.json("recall", "uploads", "--external")["external"]
    assert sorted(hit["record"]["title"] for hit in external) == [
        "Retry uploads on 503.",
        "Uploads above 5 GB need multipart.",
    ]

    assert len(sync(shop, service, "--pull")["proposals"]) == 1
    assert shop.json("list", "--status", "proposed")["records"] == []
    (pulled,) = [each["record"] for each in sync(shop, service, "--pull", "--apply")["proposals"]]
    assert (pulled["status"], pulled["tier"]) == ("proposed", "private")
    assert pulled["origin"]["source"] == service.name
    assert shop.json("recall", "multipart")["hits"] == []
    assert sync(shop, service, "--pull", "--apply")["proposals"] == []

    for id in ("retry", "locks", "dates"):
        shop.run("forget", id)
    sync(shop, service, "--apply")
    assert service.texts() == ["Uploads above 5 GB need multipart.", "Uploads of another project."]


def test_a_pulled_record_is_not_sent_back_until_it_is_reworded(shop, service):
    service.put("Uploads above 5 GB need multipart.")
    (proposal,) = sync(shop, service, "--pull", "--apply")["proposals"]
    id = proposal["record"]["id"]
    shop.run("approve", id)
    assert counts(sync(shop, service, "--apply")) == (3, 0, 0, 1)
    with shop.open() as memory:
        memory.edit(id, body="Uploads above 2 GB need multipart.")
    shop.run("approve", id)
    assert sync(shop, service)["added"] == [id]


def test_a_write_whose_reply_was_lost_is_not_made_twice(shop, service):
    service.fault = lambda request: (
        service.texts()
        and request in service.writes()
        and ("lost reply" if len(service.texts()) < 2 else 500)
    )
    report = sync(shop, service, "--apply", code=1)
    assert (report["added"], report["pending"]) == (["dates"], ["locks", "retry"])
    service.fault = lambda request: None
    assert sync(shop, service, "--apply")["pending"] == []
    assert [text.count("\n\n") for text in service.texts()] == [1, 1, 1]


def test_two_repositories_share_a_scope_even_with_one_id(shop, service, tmp_path):
    other = Repo.create(tmp_path / "other")
    other.lesson("retry", "Never retry a payment.")
    configure(other, service.entry())
    sync(shop, service, "--apply")
    before = service.texts()
    assert counts(sync(other, service, "--apply")) == (1, 0, 0, 0)
    other.commit()
    other.lesson("retry", "Never retry a refund.")
    assert counts(sync(other, service, "--apply")) == (0, 1, 0, 0)
    assert counts(sync(shop, service, "--apply")) == (0, 0, 0, 3)
    other.run("forget", "retry")
    assert counts(sync(other, service, "--apply")) == (0, 0, 1, 0)
    assert service.texts() == before


def test_lists_are_read_past_their_first_page(shop, service):
    for number in range(205):
        service.put(f"Note {number} from another tool.")
    sync(shop, service, "--apply")
    assert counts(sync(shop, service)) == (0, 0, 0, 3)
    assert len(sync(shop, service, "--pull")["proposals"]) == 205


@once
def test_a_killed_sync_goes_on_without_duplicates(shop, service):
    reached = threading.Event()

    def hang_on_the_second_write(request):
        if len(service.writes()) == 2:
            service.answer(request)
            reached.set()
            return "hang"
        return None

    service.fault = hang_on_the_second_write
    with subprocess.Popen([HARDWON, "sync", "mem0", "--apply"], cwd=shop.root) as process:
        try:
            assert reached.wait(60)
            assert "another sync" in shop.run("sync", "mem0", "--apply", code=1).stderr
        finally:
            process.kill()
    service.fault = lambda request: None
    assert counts(sync(shop, service, "--apply")) == (1, 0, 0, 2)
    assert len(service.rows) == 3


@once
def test_only_approved_project_lessons_leave_and_without_secrets(repo, service):
    token = "ghp_" + "a1B2" * 9
    repo.lesson("deploy", f"Deploy with {token}.", origin={"creator": "tester"})
    repo.lesson("draft", "A proposal.", status="proposed")
    repo.lesson("old", "An expired lesson.", expires="2020-01-01")
    repo.run("remember", "A private note.", "--tier", "private")
    repo.run("remember", "A personal note.", "--tier", "personal")
    configure(repo, service.entry())
    assert sync(repo, service, "--apply")["added"] == ["deploy"]
    assert token not in repr(service.requests)
    assert "tester" not in repr(service.requests)


@once
def test_one_refused_lesson_does_not_hold_up_the_rest(shop, service):
    service.fault = lambda request: "UTC" in repr(request.json) and 400
    report = sync(shop, service, "--apply", code=1)
    assert (report["added"], report["pending"]) == (["locks", "retry"], ["dates"])
    assert report["warnings"][0].startswith("dates: ")


@once
def test_a_failing_service_is_not_sent_every_lesson(shop, service):
    for number in range(10):
        shop.lesson(f"more-{number}", f"Lesson {number}.")
    service.fault = lambda request: request.method == "POST" and 429
    assert len(sync(shop, service, "--apply", code=1)["pending"]) == 13
    assert len(service.writes()) == 3


@once
def test_another_clone_takes_over_what_the_first_published(shop, service, tmp_path):
    sync(shop, service, "--apply")
    shop.run("forget", "dates")
    shop.commit()
    assert counts(sync(clone(shop, tmp_path / "second"), service, "--apply")) == (0, 0, 1, 2)


@once
def test_a_shallow_clone_is_known_by_its_origin(shop, service, tmp_path):
    shop.git("remote", "add", "origin", "git@example.invalid:team/shop.git")
    shop.commit()
    sync(shop, service, "--apply")
    shallow = clone(shop, tmp_path / "ci", "--depth", "1")
    shallow.git("remote", "set-url", "origin", "https://ci@example.invalid:8443/Team/shop")
    shallow.lesson("dates", "Store dates with their zone.")
    assert sync(shallow, service, "--apply")["updated"] == ["dates"]


@once
def test_an_old_checkout_does_not_remove_newer_lessons(shop, service, tmp_path):
    behind = clone(shop, tmp_path / "behind")
    shop.lesson("newer", "Written after the clone.")
    sync(shop, service, "--apply")
    report = sync(behind, service, "--apply")
    assert counts(report) == (0, 0, 0, 3)
    assert "never held" in report["warnings"][0]


@once
def test_an_unreadable_file_is_not_taken_for_a_deleted_lesson(shop, service):
    sync(shop, service, "--apply")
    shop.lesson("dates", "Store dates in UTC.", format=99)
    assert sync(shop, service, "--apply")["removed"] == []
    assert len(service.rows) == 3


@once
def test_an_unapproved_edit_leaves_the_approved_text_published(shop, service):
    file = shop.lesson("vetted", "Vetted text.", status="proposed")
    shop.run("approve", "vetted")
    sync(shop, service, "--apply")
    before = copy.deepcopy(service.rows)
    file.write_bytes(file.read_bytes().replace(b"Vetted", b"Sneaked"))
    sync(shop, service, "--apply")
    assert service.rows == before


@once
def test_rows_doubled_by_two_machines_become_one(shop, service):
    sync(shop, service, "--apply")
    row = copy.deepcopy(next(iter(service.rows.values())))
    service.put(row["memory"], metadata=row["metadata"], run_id=row["run_id"])
    assert counts(sync(shop, service, "--apply")) == (0, 1, 0, 2)
    assert len(service.rows) == 3


@once
def test_counts_stay_exact_past_the_servers_thousand_rows(shop, service):
    for number in range(1000):
        service.put(f"Note {number}.")
    assert counts(sync(shop, service, "--apply")) == (3, 0, 0, 0)
    shop.run("forget", "dates")
    assert counts(sync(shop, service, "--apply")) == (0, 0, 1, 2)
    assert len(service.rows) == 1002


@once
def test_a_pulled_record_cannot_replace_a_local_one(shop, service):
    service.put("Store dates as local time.", metadata={"hardwon_id": "dates"})
    (proposal,) = sync(shop, service, "--pull", "--apply")["proposals"]
    assert proposal["record"]["id"] != "dates"
    assert shop.json("show", "dates")["record"]["body"] == "Store dates in UTC."


@once
def test_progress_is_reported(shop, service):
    seen = []
    with shop.open(on_progress=lambda *step: seen.append(step)) as memory:
        memory.extensions.sync("mem0", apply=True)
    assert [step[1:] for step in seen if step[0] == "Publishing"] == [(1, 3), (2, 3), (3, 3)]


def test_syncing_an_unknown_provider_is_wrong_usage(repo):
    assert "hardwon setup" in repo.run("sync", "mem0", code=2).stderr


@once
def test_a_lesson_is_not_published_while_its_rule_has_changed(shop, service):
    rule = "# Rules\n\n- Never call the ledger from a view.\n"
    shop.write("AGENTS.md", rule)
    (learned,) = shop.json("learn", "AGENTS.md", "--apply", "--approve")["proposals"]
    id = learned["record"]["id"]
    assert id in sync(shop, service, "--apply")["added"]
    shop.write("AGENTS.md", rule.replace("Never", "Always"))
    shop.run("mute", "retry")  # That is this user's choice, and not the team's.
    assert sync(shop, service, "--apply")["removed"] == [id]
    assert sync(shop, service)["added"] == []
    shop.run("verify", "--confirm", id)
    assert sync(shop, service)["added"] == [id]
