"""What comes first, and what can be found at all."""

import json
import shutil

import pytest

from support import ids

FILE = "src/pay/payout.py"


def fill(repo, number, text="Unrelated topic{0} and subject{0}.", **fields):
    for each in range(number):
        repo.lesson(f"filler-{each}", text.format(each), **fields)


@pytest.mark.parametrize("task", ["", "retry payouts"])
@pytest.mark.parametrize("others", [0, 30])
def test_a_narrow_old_lesson_outranks_a_broad_new_one(repo, memory, task, others):
    fill(repo, others)
    scopes = {
        "file": {"files": [FILE]},
        "folder": {"files": ["src/pay/*"]},
        "all": {"files": ["*"]},
    }
    for year, (name, scope) in enumerate(scopes.items(), 2020):
        repo.lesson(name, f"Retry payouts {name * 2}.", created=f"{year}-01-01", **scope)
    assert ids(memory.recall(task, files=FILE)) == list(scopes)


@pytest.mark.parametrize("task", ["", "retry payouts"])
@pytest.mark.parametrize("catch_all", [["src/*"], [f"src/pay/f{n}.py" for n in range(40)] + [FILE]])
def test_a_catch_all_gains_nothing_from_its_many_files(repo, memory, task, catch_all):
    repo.lesson("narrow", "Retry payouts once.", files=[FILE], created="2020-01-01")
    repo.lesson("catch-all", "Retry payouts with care.", files=catch_all, created="2024-01-01")
    changed = [FILE, *(f"src/other/f{n}.py" for n in range(20))]
    assert ids(memory.recall(task, files=changed)) == ["narrow", "catch-all"]


def test_a_file_that_few_lessons_share_counts_for_more(repo, memory):
    fill(repo, 8, files=["src/busy.py"])
    repo.lesson("rare", "Mind the rounding.", files=[FILE])
    assert ids(memory.recall(files=["src/busy.py", FILE]))[0] == "rare"


def test_a_common_word_does_not_outweigh_the_very_file(repo, memory):
    fill(repo, 20, "Fix topic{0} and subject{0}.")
    repo.lesson("scoped", "Mind the rounding.", files=[FILE])
    assert ids(memory.recall("fix something", files=FILE))[0] == "scoped"


def test_a_neighbouring_file_lifts_a_match_but_makes_none(repo, memory):
    repo.lesson("a-far", "Retry slowly.", files=["web/ui/list.ts"])
    repo.lesson("near", "Retry gently.", files=["tests/unit/test_payout.py"])
    assert ids(memory.recall("retry", files=FILE)) == ["near", "a-far"]
    assert ids(memory.recall(files=FILE)) == []


def test_a_title_outranks_a_passing_mention_and_the_newer_of_equals_wins(repo, memory):
    repo.lesson("mention", "Logs rotate, even for payouts.", title="Logging", created="2024-01-01")
    repo.lesson("a-old", "They settle overnight.", title="Payouts wait", created="2019-01-01")
    repo.lesson("b-new", "They bounce sometimes.", title="Payouts vary", created="2023-01-01")
    assert ids(memory.recall("payouts")) == ["b-new", "a-old", "mention"]


def test_near_copies_give_way_to_another_lesson_but_are_not_dropped(repo, memory):
    fill(repo, 6, "Retry failed payouts with exponential backoff, case {}.")
    repo.lesson("other", "The bank rejects payouts on holidays.")
    assert ids(memory.recall("retry failed payouts"))[:2] == ["filler-0", "other"]
    assert len(memory.recall("retry failed payouts", limit=None).hits) == 7


def test_alike_invariants_all_keep_their_place_at_the_top(repo, memory):
    fill(repo, 2, "Never pay twice, rule {}.", type="invariant", severity="high", files=["src/*"])
    repo.lesson("note", "Retry payouts.", files=[FILE])
    assert ids(memory.recall("retry payouts", files=FILE)) == ["filler-0", "filler-1", "note"]


def test_lessons_whose_code_is_gone_give_way(repo, memory):
    for number in range(3):
        repo.write(f"src/old{number}.py", f"x = {number}")
        text = f"Retry payouts {'abc'[number] * 5} {'def'[number] * 5}."
        repo.lesson(f"gone-{number}", text, files=[f"src/old{number}.py"])
    repo.lesson("live", "Payouts are slow.")
    repo.commit()
    shutil.rmtree(repo.root / "src")
    repo.commit()
    hits = memory.recall("retry payouts", limit=2).hits
    assert [hit.freshness for hit in hits] == ["fresh", "gone"]


def test_conventions_and_owners_hold_only_for_their_own_files(repo, memory):
    repo.lesson("web", "Install packages with pnpm.", type="convention", files=["web/*"])
    repo.lesson("rest", "Owned by reviewers.", type="ownership", files=["*", "!api/"])
    assert ids(memory.recall("install packages, ask reviewers", files="api/app.py")) == []
    assert ids(memory.recall("install packages")) == ["web"]
    assert ids(memory.recall(files="go.mod")) == ["rest"]


def test_a_large_store_gives_the_same_first_hits_and_counts_all_the_rest(repo, memory):
    for number in range(330):
        expires = "2001-01-01" if number % 11 == 0 else "2999-01-01" if number == 1 else ""
        text = f"{'Retry payouts' if number < 220 else 'Payouts'} topic{number} part{number}."
        repo.lesson(f"n{number}", text, expires=expires, created=f"{1700 + number}-01-01")
    repo.lesson("successor", "Nothing else.", supersedes=["n329"])
    few, everything = memory.recall("retry payouts"), memory.recall("retry payouts", limit=None)
    assert ids(few) == ids(everything)[:5]
    assert few.omitted + 5 == len(everything.hits) == 299


def test_an_index_that_followed_many_edits_answers_like_a_fresh_one(repo):
    def answer():
        with repo.open() as memory:
            return json.dumps(memory.recall("retry topic3", files=FILE, limit=None).to_json())

    for round in range(3):
        fill(repo, 12 - round * 3, f"Retry topic{{0}} {'often ' * round}", files=["src/*", FILE])
        (repo.root / f".hardwon/memory/filler-{round}.md").unlink()
        followed = answer()
    shutil.rmtree(repo.root / ".git/hardwon/.cache")
    assert answer() == followed


def test_a_running_process_sees_what_another_indexed(repo, memory):
    repo.lesson("pay", "Retry payouts.")
    assert ids(memory.recall("payouts")) == ["pay"]
    repo.lesson("pay", "Retry payouts.", expires="2001-01-01")
    repo.run("list")
    assert ids(memory.recall("payouts")) == []


@pytest.mark.parametrize(
    ("text", "task"),
    [
        ("Call parseHeader once.", "parse_header"),
        ("Call parse_header once.", "parseHeader"),
        ("The HTTPServer leaks.", "server"),
        ("Retried payouts repeat.", "retry OR"),
        ("The status is done.", "status: done"),
        ("A timeout error.", 'timeout "error'),
        ("Never use NOT IN here.", "not in"),
        ("修改后必须验证用户身份", "用户"),
        ("修改后必须验证用户身份", "怎么验证身份？"),
        ("锁必须先释放", "锁"),
        ("調用parseHeader之前", "header"),
        ("データベースの移行は夜に", "ﾃﾞｰﾀﾍﾞｰｽ"),
        ("사용자를 먼저 인증한다", "사용자"),
        ("ต้องตรวจสอบผู้ใช้ก่อน", "ผู้ใช้"),
        ("उपयोगकर्ता की जाँच करें", "उपयोगकर्ता"),
        ("Le café est fermé.", "CAFE"),
        ("Cafe\u0301 in Łódź.", "lodz"),
        ("Die Straße ist zu.", "strasse"),
        ("Ошибка → ★", "ошибка"),
        ("Payouts repeat.", " ".join(f"noise{n}" for n in range(9000)) + " payouts"),
    ],
    ids=lambda text: text[:20],
)
def test_words_are_found_however_they_are_written(repo, memory, text, task):
    repo.lesson("wanted", text)
    repo.lesson("other", "Something else. 其他内容")
    assert ids(memory.recall(task)) == ["wanted"]


@pytest.mark.parametrize("task", ["", "*", '"', "-", "_", "{title}:", "NEAR(", "\0", "\ud800", "ﾞ"])
def test_a_query_without_words_finds_nothing_and_raises_nothing(repo, memory, task):
    repo.lesson("pay", "Retry payouts.")
    assert ids(memory.recall(task)) == []


@pytest.mark.parametrize("tracked", [True, False])
def test_a_diff_finds_the_lesson_that_names_a_changed_symbol(repo, memory, tracked):
    repo.lesson("mail", "Never call `send_receipt` inside a transaction.")
    repo.lesson("words", "Send the receipt on GitHub, or get a ValueError.")
    repo.write("a.lock", "")
    if tracked:
        repo.write(FILE, "")
    repo.commit()
    repo.write("a.lock", "".join(f"package_{n} = 1\n" for n in range(20_000)))
    repo.write(FILE, "send_receipt(order)  # GitHub\nraise ValueError\n")
    (hit,) = memory.recall(diff=True).hits
    assert (hit.record.id, hit.why) == ("mail", ("the change touches send_receipt",))


def test_the_changed_lines_order_the_lessons_of_one_file(repo, memory):
    repo.lesson("a-fees", "Fees are rounded down.", files=[FILE])
    repo.lesson("locks", "Take the ledger lock first.", files=[FILE])
    repo.write(FILE, "")
    repo.commit()
    repo.write(FILE, "with ledger.lock: pass\n")
    assert ids(memory.recall(diff=True)) == ["locks", "a-fees"]
