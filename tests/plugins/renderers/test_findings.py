"""`check` as Markdown and SARIF, and where SARIF puts a lesson."""

import json

import jsonschema
import pytest
from markdown_it import MarkdownIt

from support.branches import HOSTILE, PAY, PAYOUTS, branch_with_everything

TOUCHES = "this change touches the code that it is about"
STALE = "its code has changed since"


def sarif(repo, *command, code=0):
    return json.loads(repo.run(*command, "--format", "sarif", code=code).stdout)


def results(repo, *command, code=0):
    return sarif(repo, *command, code=code)["runs"][0]["results"]


def place(result):
    [location] = (each["physicalLocation"] for each in result["locations"])
    return location["artifactLocation"]["uri"], location["region"]["startLine"]


def fingerprints(found):
    return [each["partialFingerprints"]["primaryLocationLineHash"] for each in found]


@pytest.fixture
def anchored(repo):
    repo.write(PAY, PAYOUTS)
    repo.run("remember", "Mind the buyer.", "--anchor", f"{PAY}::refund")
    repo.commit()
    return repo


def test_a_lesson_is_on_a_changed_line_of_the_code_that_it_is_anchored_to(anchored):
    text = PAYOUTS.replace("ledger.lock()", "ledger.lock(buyer)")
    anchored.write(PAY, text.replace("return None", "return 0"))
    [result] = results(anchored, "recall", "--diff", "HEAD")
    assert place(result) == (PAY, PAYOUTS.splitlines().index("    return None") + 1)


@pytest.mark.parametrize(
    ("name", "uri"), [("a.py", "a.py"), ('b "ü" c.py', "b%20%22%C3%BC%22%20c.py"), ("d e", "d%20e")]
)
def test_lessons_on_one_file_get_their_own_line_and_a_fingerprint_that_lasts(repo, name, uri):
    repo.lesson("retries", "Keep RETRIES low.", files=[f"/{name}"])
    repo.lesson("timeout", "A TIMEOUT is in seconds.", files=[f"/{name}"])
    repo.write(name, "a = 1\n-- b\nc = 3\n")
    repo.commit()
    seen = []
    for top in ("", "\n\n"):
        repo.write(name, f"{top}a = 1\n++ b/x\nRETRIES = 9\nc = 3\nTIMEOUT = 5\n")
        found = sorted(results(repo, "recall", "--diff", "HEAD"), key=place)
        assert [place(each) for each in found] == [(uri, 3 + len(top)), (uri, 5 + len(top))]
        seen.append(fingerprints(found))
    assert seen[0] == seen[1]
    assert len(set(seen[0])) == 2


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("src/old.py", "one = 1\ntwo = 2\nfour = 4\nfive = 5\n", 3),
        ("src/old.py", "one = 1\ntwo = 2\n", 2),
        ("src/new.py", "\n\nledger = 1\n", 3),
        ("src/moved.py", "one = 1\ntwo = 2\nthree = 3\nfour = 4\nfive = 6\n", 5),
    ],
    ids=["a removal", "a removal at the end", "an untracked file", "a renamed file"],
)
def test_a_lesson_is_on_a_line_that_the_diff_shows(repo, path, text, line):
    repo.lesson("src", "Mind it.", files=["src/*"])
    repo.write("src/old.py", "one = 1\ntwo = 2\nthree = 3\nfour = 4\nfive = 5\n")
    repo.commit()
    if path == "src/moved.py":
        repo.git("mv", "src/old.py", path)
    repo.write(path, text)
    assert [place(each) for each in results(repo, "recall", "--diff", "HEAD")] == [(path, line)]


def test_a_result_always_has_a_location(repo):
    repo.commit()
    repo.run("remember", "Never retry a payout blindly.", "--tier", "private")
    assert [place(each) for each in results(repo, "recall", "payout", "--private")] == [
        (".hardwon", 1)
    ]
    repo.write("a.py", "import os\nretry(payout)\n")
    assert [place(each) for each in results(repo, "recall", "payout", "--diff", "--private")] == [
        ("a.py", 2)
    ]
    repo.lesson("push", "No force.", guards=[{"command": "git push --force"}])
    [result] = results(repo, "check", "--command", "git push --force")
    assert place(result) == (".hardwon", 1)


@pytest.mark.parametrize("format", ["text", "markdown", "prompt", "html"])
def test_a_change_to_anchored_code_is_said_to_touch_it_and_not_to_be_stale(anchored, format):
    def shown(*options):
        output = anchored.run("recall", *options, "--format", format).stdout
        return TOUCHES in output, STALE in output

    anchored.write(PAY, PAYOUTS.replace("return None", "return 0"))
    assert shown("--diff") == (True, False)
    anchored.commit()
    assert shown("--diff", "HEAD~") == (True, False)
    anchored.write(PAY, PAYOUTS.replace("return None", "return 0") + "LIMIT = 1\n")
    assert shown("--diff", "HEAD") == shown("--file", PAY) == (False, True)


def test_a_change_that_deletes_anchored_code_is_said_to_remove_it(anchored):
    anchored.git("rm", PAY)
    assert "this change removes the code" in anchored.run("recall", "--diff").stdout
    [hit] = anchored.json("recall", "--diff")["hits"]
    assert (hit["freshness"], hit["touched"]) == ("gone", True)


def test_check_as_sarif_gives_each_finding_its_line_lesson_source_and_waiver(repo):
    fix = branch_with_everything(repo)
    [run] = sarif(repo, "check", "--diff", "main", code=1)["runs"]
    guard, undone = run["results"]
    assert (guard["level"], place(guard)) == ("error", ("src/tax.py", 2))
    assert (undone["level"], place(undone)) == ("warning", (PAY, 3))
    for part in ("Money is in cents", "Floats lose", "docs/adr/1.md", "Hardwon-Allow: cents"):
        assert part in guard["message"]["text"]
    for part in ("Fix duplicate payouts", "arrive twice", f"hardwon: allow {fix[:12]}"):
        assert part in undone["message"]["text"]
    assert {guard["ruleId"], undone["ruleId"]} <= {r["id"] for r in run["tool"]["driver"]["rules"]}


def test_equal_findings_have_different_fingerprints_and_a_waived_one_is_no_result(repo):
    branch_with_everything(repo)
    repo.write("src/tax.py", "a = float(x)\na = float(x)\nb = float(y)  # hardwon: allow cents\n")
    [run] = sarif(repo, "check", "--diff", "main", code=1)["runs"]
    assert len(set(fingerprints(run["results"]))) == len(run["results"]) == 3
    assert [each["line"] for each in run["properties"]["waived"]] == [3]


@pytest.mark.parametrize(
    "command", [("check",), ("check", "--diff", "main"), ("recall", "--diff", "main")], ids=" ".join
)
def test_the_sarif_of_a_change_validates_against_the_official_schema(repo, shared, command):
    branch_with_everything(repo, title=HOSTILE)
    schema = json.loads((shared / "contracts/sarif-schema-2.1.0.json").read_bytes())
    jsonschema.validate(sarif(repo, *command, code=int(command[:2] == ("check", "--diff"))), schema)


def test_check_as_markdown_gives_each_finding_its_line_lesson_source_and_waiver(repo):
    fix = branch_with_everything(repo)
    text = repo.run("check", "--diff", "main", "--format", "markdown", code=1).stdout
    parts = ["### Guards", "Blocks: Money is in cents", "`src/tax.py:2`", "`rate = float(text)`"]
    parts += ["Floats lose", "docs/adr/1.md", "`Hardwon-Allow: cents REASON`", "### Undone fixes"]
    parts += ["Fix duplicate payouts", f"`{PAY}:3`", "arrive twice", f"allow {fix[:12]} REASON"]
    positions = [text.index(part) for part in parts]
    assert positions == sorted(positions)


def test_a_lesson_a_line_and_a_waiver_stay_text_in_the_markdown_of_check(repo):
    branch_with_everything(repo, title=HOSTILE, origin={"source": HOSTILE})
    line = HOSTILE.replace("\n", " ")
    repo.write("src/`[a](b).py", f"float(1) # {line}\nfloat(2) # hardwon: allow cents {line}\n")
    text = repo.run("check", "--diff", "main", "--format", "markdown", code=1).stdout
    tokens = [child for block in MarkdownIt().parse(text) for child in block.children or ()]
    kinds = {"text", "code_inline", "strong_open", "strong_close", "hardbreak", "softbreak"}
    assert {token.type for token in tokens} <= kinds
    plain = "".join(token.content for token in tokens if token.type == "text")
    assert [each for each in ("@everyone", "#12", "://") if each in plain] == []
    assert "### Waived" in text


def test_the_markdown_of_a_flood_of_findings_fits_into_one_comment(repo):
    for number in range(40):
        repo.lesson(f"n{number}", "Long text. " * 100, guards=[{"forbid": "float"}])
    repo.commit()
    repo.write("a.py", "".join(f"{'x' * 150}{n} = float(1)\n" for n in range(12)))
    text = repo.run("check", "--format", "markdown").stdout
    assert len(text.encode()) < 65_536
    assert all(part in text for part in ("480 findings", "… and 2 more", "more than fits here"))
