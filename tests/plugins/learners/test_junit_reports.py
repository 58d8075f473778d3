import subprocess
import sys
from xml.sax.saxutils import escape, quoteattr

import pytest

CART = """\
def total(prices):
    return sum(prices) / len(prices)
"""
TESTS = """\
import pytest
from cart import total

def test_passes(): pass

class TestTotal:
    def test_empty(self):
        assert total([]) == 0

@pytest.mark.parametrize("price", [1, 2, "a - b"])
def test_price(price):
    assert price == 5

@pytest.mark.skip
def test_skipped(): pass
"""


def case(name, fault="", tag="failure", **attributes):
    given = "".join(f" {key}={quoteattr(value)}" for key, value in attributes.items())
    inner = f"<{tag}>{escape(fault)}</{tag}>" if fault else ""
    return f"<testcase name={quoteattr(name)}{given}>{inner}</testcase>"


def report(*cases):
    return f'<?xml version="1.0"?>\n<testsuite name="all">{"".join(cases)}</testsuite>'


def records(repo, xml):
    with repo.open() as memory:
        learned = memory.learn(repo.write("report.xml", xml))
    assert not learned.failed, learned.warnings
    return [proposal.record for proposal in learned.proposals]


def test_a_linters_report_gives_no_pytest_command_and_no_file_of_its_name(repo):
    repo.write("cart.py", CART)
    found = records(
        repo,
        report(
            case("lint.F401", "unused import", file="cart.py"),
            case("types", "cart.py:2: error: bad", classname="checker", file="checker"),
        ),
    )
    assert [(record.files, record.command) for record in found] == [(("cart.py",), None)] * 2


def test_a_real_pytest_run_gives_the_same_lessons_from_its_report_and_its_log(repo, memory):
    repo.write("cart.py", CART)
    repo.write("tests/test_cart.py", TESTS)
    command = [sys.executable, "-m", "pytest", "--junitxml=out.xml", "--color=yes"]
    command += ["--disable-plugin-autoload", "-p", "no:cacheprovider"]
    log = subprocess.run(command, cwd=repo.root, capture_output=True).stdout

    empty, price = (each.record for each in memory.learn("out.xml", apply=True).proposals)
    assert empty.title == "TestTotal.test_empty failed: ZeroDivisionError: division by zero"
    assert empty.files == ("tests/test_cart.py", "cart.py")
    assert empty.anchors == ("tests/test_cart.py::TestTotal.test_empty", "cart.py:2")
    assert empty.command == "pytest tests/test_cart.py::TestTotal::test_empty"
    assert (empty.type, empty.origin.trust_class) == ("regression", "tool-evidence")
    assert "test_price[1], test_price[2], test_price[a - b]" in price.body

    again = memory.learn(repo.write("out.log", log)).proposals
    assert [(each.action, each.record.id) for each in again] == [
        ("merge", empty.id),
        ("merge", price.id),
    ]


def test_fifty_failing_runs_and_a_green_one_leave_one_lesson(repo, memory):
    for run in range(50):
        fault = f"TimeoutError: <Client at 0x7f{run:04x}> after {run}s\n/tmp/{run}/tests/t.py:{run}"
        repo.write(f"runs/{run}.xml", report(case("test_pay", fault, classname="tests.test_pay")))
    memory.learn("runs", apply=True)
    green = memory.learn(repo.write("green.xml", report(case("test_pay"))), apply=True)
    assert (green.proposals, green.failed, green.warnings) == ((), (), ())
    assert [record.status for record in memory.list()] == ["proposed"]


def test_the_same_report_twice_adds_nothing(repo, memory):
    path = repo.write("report.xml", report(case("test_pay", "boom")))
    memory.learn(path, apply=True)
    assert memory.learn(path, apply=True).proposals == ()


@pytest.mark.parametrize(
    "names",
    [
        ("pays(int)[1]", "pays(int)[2]"),
        ("Pays(amount: 1)", "Pays(amount: 2)"),
        ("testPays with data set #0", 'testPays with data set "big"'),
        ("TestPays", "TestPays/small", "TestPays/big"),
        ("Pays/0", "Pays/1"),
        ("[1] 5, 6", "[2] 7, 8"),
    ],
)
def test_the_cases_of_a_parametrised_test_are_one_lesson(repo, names):
    cases = (case(name, "expected 1", classname="Till") for name in names)
    assert len(records(repo, report(*cases))) == 1


def test_tests_that_differ_in_a_number_stay_apart_unless_they_are_rows_of_a_table(repo):
    def at(line):
        return f"Error: expected 1\n    at it (test/api.test.js:{line}:3)"

    rows = [case("adds 1", at(9)), case("adds 2", at(9))]
    found = records(repo, report(case("gives 404", at(3)), case("gives 500", at(6)), *rows))
    assert [r.title.partition(" failed")[0] for r in found] == ["gives 404", "gives 500", "adds 1"]


@pytest.mark.parametrize(
    "cases",
    [
        [case("pays", "timed out", "flakyFailure")],
        [
            '<testcase name="pays"><flakyError>',
            "<stackTrace>timed out</stackTrace></flakyError></testcase>",
        ],
        [case("pays", "timed out"), case("pays")],
    ],
)
def test_a_test_that_passed_on_a_rerun_is_marked_flaky(repo, cases):
    (record,) = records(repo, report(*cases))
    assert (record.title, record.type) == ("pays is flaky: timed out", "risk")
    assert "flaky" in record.tags


def test_a_test_that_failed_every_rerun_is_not_flaky(repo):
    reruns = (
        "<testcase name='a'><failure>boom</failure><rerunFailure>boom</rerunFailure></testcase>"
    )
    found = records(repo, report(reruns, case("b"), case("b", "bang")))
    assert [record.title for record in found] == ["a failed: boom", "b failed: bang"]


def test_one_error_in_many_tests_is_one_lesson(repo):
    cases = (
        case(f"test_{x}", f"ConnectionError: port 54{n}", "error") for n, x in enumerate("abcde")
    )
    (record,) = records(repo, report(*cases))
    assert record.title.startswith("Many tests failed at once: ConnectionError")
    assert "test_a, test_b, test_c, test_d, test_e" in record.body


def test_a_flood_of_failures_is_capped_and_counted(repo, memory):
    cases = (case(f"test_{number}", "assert False") for number in range(40))
    learned = memory.learn(repo.write("report.xml", report(*cases)))
    assert len(learned.proposals) == 25
    assert "left out 15 more lessons" in learned.warnings[0]


def test_a_java_class_is_found_by_its_package_and_library_frames_are_not(repo):
    repo.write("src/test/java/shop/TillTest.java", "class TillTest { void pays() {} }")
    repo.write("src/main/java/shop/Till.java", "class Till { void pay() {} }")
    repo.write("src/main/java/shop/Method.java")
    trace = (
        "java.lang.IllegalStateException: closed\n"
        "\tat shop.Till.pay(Till.java:1)\n"
        "\tat java.base/java.lang.reflect.Method.invoke(Method.java:569)\n"
        "\tat shop.TillTest.pays(TillTest.java:1)\n"
    )
    (record,) = records(repo, report(case("pays", trace, classname="shop.TillTest")))
    assert record.title == "TillTest.pays failed: IllegalStateException: closed"
    assert record.anchors == (
        "src/test/java/shop/TillTest.java::TillTest.pays",
        "src/main/java/shop/Till.java::pay",
    )
    assert len(record.files) == 2


def test_a_file_that_the_repository_lacks_is_a_scope_but_no_anchor(repo):
    fault = "Error: no\n    at f (C:\\Users\\Some One\\shop\\test\\pay.test.js:4:1)"
    (record,) = records(repo, report(case("pays twice", fault)))
    assert (record.files, record.anchors) == (("test/pay.test.js",), ())
    assert "Some One" not in record.body


def test_a_class_that_the_repository_lacks_is_scoped_by_its_name(repo, memory):
    xml = report(case("pays", "boom", classname="shop.TillTest"))
    memory.learn(repo.write("report.xml", xml), apply=True, approve=True)
    assert memory.recall(files=["src/test/kotlin/shop/TillTest.kt"]).hits


def test_an_area_needs_both_a_path_and_a_word(repo):
    repo.write("src/auth/session.py", "x = 1\n")
    fault = "src/auth/session.py:1: in check\nE   KeyError: 'user'"
    login, other = records(repo, report(case("test_login", fault), case("test_clock", fault)))
    assert (login.areas, other.areas) == (("auth",), ())


PLAIN = report(case("päys", "boom"))


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.replace("?>", ' encoding="UTF-8"?>').encode("utf-16"),
        PLAIN.replace("?>", ' encoding="ISO-8859-1"?>').encode("latin-1"),
        "\r\n\r\n" + PLAIN,
        PLAIN.replace("\n", "\n<!-- a note -->\n<!DOCTYPE testsuite>\n"),
        PLAIN.replace("boom", "\x1b[31mboom&#27;[0m&#x1;"),
        PLAIN.replace("<testsuite ", '<testsuite xmlns="urn:junit" '),
        report(case("green")) + "\n" + PLAIN,
    ],
)
def test_a_report_reads_the_same_however_it_was_saved(repo, saved):
    assert [record.title for record in records(repo, saved)] == ["päys failed: boom"]


@pytest.mark.parametrize(
    ("broken", "reason"),
    [(PLAIN[:-12], "truncated"), (PLAIN[:-30], "truncated"), (PLAIN + "</x>", "malformed")],
)
def test_a_broken_report_is_named_and_the_others_are_learned(repo, broken, reason):
    repo.write("bad.xml", broken)
    repo.write("good.xml", report(case("other", "bang")))
    result = repo.json("learn", "bad.xml", "good.xml", code=1)
    assert [each["record"]["title"] for each in result["proposals"]] == ["other failed: bang"]
    assert f"bad.xml: the JUnit XML is {reason} at line 2" in result["warnings"][0]


def test_entities_are_refused_rather_than_expanded(repo, memory):
    private = repo.write("private.txt", "not for a lesson")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    for entities in (f'<!ENTITY e0 "ha">{laughs}', f'<!ENTITY e12 SYSTEM "{private.as_uri()}">'):
        xml = PLAIN.replace("\n", f"<!DOCTYPE testsuite [{entities}]>").replace("boom", "&e12;")
        learned = memory.learn(repo.write("report.xml", xml))
        assert (learned.proposals, learned.failed) == ((), ("report.xml",))
        assert "declares entities" in learned.warnings[0]


def test_other_xml_is_an_unknown_format(repo, memory):
    learned = memory.learn(repo.write("pom.xml", "<project><testsuite/></project>"))
    assert "the format is unknown" in learned.warnings[0]
