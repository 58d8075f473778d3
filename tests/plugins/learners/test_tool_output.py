"""The output of each test runner, compiler and linter, cut down to the lines that matter."""

import pytest

# The title, the first file of the scope, and what the tool printed.
OUTPUTS = {
    "unittest": (
        "Till.test_pay failed: AssertionError: 1 != 2",
        "tests/test_till.py",
        "FAIL: test_pay (tests.test_till.Till.test_pay) (amount=1)\n"
        f"{'-' * 70}\nTraceback (most recent call last):\n"
        '  File "/home/me/shop/tests/test_till.py", line 3, in test_pay\n'
        "    self.assertEqual(1, 2)\nAssertionError: 1 != 2\n\nRan 1 test in 0.1s",
    ),
    "pytest collection": (
        "tests/test_till.py failed: ModuleNotFoundError: No module named 'till'",
        "tests/test_till.py",
        "___ ERROR collecting tests/test_till.py ___\ntests/test_till.py:1: in <module>\n"
        "E   ModuleNotFoundError: No module named 'till'\n=== short test summary info ===\n"
        "ERROR tests/test_till.py",
    ),
    "doctest": (
        "till.pay failed: Expected: 2 Got: 1",
        "till.py",
        "___ [doctest] till.pay ___\n004 Pays.\n005 >>> pay()\nExpected:\n    2\nGot:\n    1\n\n"
        "/home/me/shop/till.py:5: DocTestFailure\n===== short test summary info =====\n"
        "FAILED till.py::till.pay",
    ),
    "node:test as TAP": (
        "pays failed: No card",
        "check/till.js",
        "not ok 1 - pays\n  ---\n  location: 'check/till.js:2:1'\n  error: |-\n    No card\n"
        "  name: 'TypeError'\n  stack: |-\n    pay (src/till.js:7:3)\n    run (check/till.js:2:9)",
    ),
    "sanitizer": (
        "src/till.c: AddressSanitizer: heap-use-after-free",
        "src/till.c",
        "==41==ERROR: AddressSanitizer: heap-use-after-free on address 0x60\n"
        "SUMMARY: AddressSanitizer: heap-use-after-free /home/me/shop/src/till.c:9 in pay",
    ),
    "pytest rerun": (
        "test_pay is flaky",
        "tests/test_till.py",
        "tests/test_till.py::test_pay RERUN [50%]\ntests/test_till.py::test_pay PASSED [100%]",
    ),
    "jest": (
        "till › pays failed: Expected: 2, Received: 1",
        "test/till.test.js",
        "FAIL test/till.test.js (5.1 s)\n  ● Console\n\n    console.log\n\n  ● till › pays\n\n"
        "    expect(received).toBe(expected) // Object.is equality\n\n    Expected: 2\n"
        "    Received: 1\n\n    > 2 | expect(1).toBe(2)\n\n      at toBe (test/till.test.js:2:7)",
    ),
    "jest without details": (
        "test/till.test.js failed: Error: no card",
        "test/till.test.js",
        "FAIL test/till.test.js\nError: no card\nnpm ERR! Test failed.",
    ),
    "pytest excerpt": (
        "test_pay failed: KeyError: 'id'",
        "tests/test_till.py",
        "E   KeyError: 'id'\nFAILED tests/test_till.py::test_pay",
    ),
    "testify": (
        "TestPay failed: Error: Not equal: expected: 1 actual : 2",
        "till_test.go",
        "--- FAIL: TestPay (0.00s)\n    till_test.go:9:\n\t\tError Trace:\ttill_test.go:9\n"
        "\t\tError:\tNot equal:\n\t\t\texpected: 1\n\t\t\tactual  : 2",
    ),
    "terraform": ("Error: Bad argument", None, "╷\n│ Error: Bad argument\n│\n│   on line 2\n╵"),
    "highlighted": ("a.c: no", "a.c", "‹a.c:1:2: error: no›"),
    "vitest": (
        "till > pays failed: AssertionError: expected 1 to be 2",
        "test/till.test.ts",
        " FAIL  test/till.test.ts > till > pays\nAssertionError: expected 1 to be 2\n"
        " ❯ test/till.test.ts:2:9",
    ),
    "mocha": (
        "till › pays failed: TypeError: no card",
        "test/till.js",
        "  till\n    1) pays\n\n  1 passing (8ms)\n  1 failing\n\n  1) till\n       pays:\n"
        "     TypeError: no card\n      at Context.<anonymous> (test/till.js:3:2)",
    ),
    "playwright": (
        "pays is flaky: Error: locator timed out",
        "e2e/till.spec.ts",
        "  1) [chromium] › e2e/till.spec.ts:3:5 › pays ───\n\n    Error: locator timed out\n\n"
        "  1 flaky\n    [chromium] › e2e/till.spec.ts:3:5 › pays ───",
    ),
    "tap": (
        "pays failed: error: 'no card'",
        "test/till.js",
        "    not ok 1 - pays\n      ---\n      location: '/home/me/shop/test/till.js:3:2'\n"
        "      error: 'no card'\n    1..1\nnot ok 1 - till\n  failureType: 'subtestsFailed'\n"
        "not ok 2 - later # TODO",
    ),
    "go": (
        "TestPay failed: till_test.go:9: got 1, want 2",
        "till_test.go",
        "=== RUN   TestOther\n    till_test.go:4: fine\n=== RUN   TestPay\n=== RUN   TestPay/big\n"
        "    till_test.go:9: got 1, want 2\n--- FAIL: TestPay (0.00s)\n"
        "    --- FAIL: TestPay/big (0.00s)\nFAIL\nFAIL\tshop\t0.005s",
    ),
    "cargo test": (
        "tests::pays failed: no card",
        "src/lib.rs",
        "test tests::pays ... FAILED\n\nfailures:\n\n---- tests::pays stdout ----\n\n"
        "thread 'tests::pays' (7) panicked at src/lib.rs:5:11:\nno card\n\nfailures:",
    ),
    "maven": (
        "TillTest.pays failed: AssertionFailedError: expected: <2> but was: <1>",
        "TillTest.java",
        "[ERROR] Tests run: 1, Failures: 1, Time elapsed: 1.6 s <<< FAILURE! -- in shop.TillTest\n"
        "[ERROR] shop.TillTest.pays(int)[1] -- Time elapsed: 0.01 s <<< FAILURE!\n"
        "org.opentest4j.AssertionFailedError: expected: <2> but was: <1>\n"
        "\tat shop.TillTest.pays(TillTest.java:9)\n\n[INFO] BUILD FAILURE",
    ),
    "gradle": (
        "TillTest.pays failed: AssertionError at TillTest.kt:9",
        "TillTest.kt",
        "TillTest > pays() FAILED\n    java.lang.AssertionError at TillTest.kt:9\n\n"
        "2 tests completed, 1 failed",
    ),
    "dotnet test": (
        "TillTests.Pays failed: Assert.Equal() Failure",
        "tests/TillTests.cs",
        "  Failed Shop.TillTests.Pays [12 ms]\n  Error Message:\n   Assert.Equal() Failure\n"
        "  Stack Trace:\n     at Shop.TillTests.Pays() in D:\\a\\s\\s\\tests\\TillTests.cs:line 9",
    ),
    "googletest": (
        "Till.Pays failed: Value of: paid",
        "tests/till_test.cc",
        "[ RUN      ] Till.Pays\ntests/till_test.cc:9: Failure\nValue of: paid\n"
        "[  FAILED  ] Till.Pays (0 ms)\n[  FAILED  ] 1 test, listed below:\n[  FAILED  ] Till.Pays",
    ),
    "ctest": (
        "smoke failed: no card",
        None,
        "1/1 Test #1: smoke ......***Failed    0.00 sec\nno card\n\n0% tests passed",
    ),
    "rspec": (
        "Till pays failed: Failure/Error: expect(paid).to be true",
        "spec/till_spec.rb",
        "Failures:\n\n  1) Till pays\n     Failure/Error: expect(paid).to be true\n"
        "     # ./spec/till_spec.rb:9:in `block'\n\nFinished in 0.1 seconds\n1 example, 1 failure",
    ),
    "minitest": (
        "TillTest.test_pays failed: Expected false to be truthy.",
        "test/till_test.rb",
        "  1) Failure:\nTillTest#test_pays [test/till_test.rb:9]:\nExpected false to be truthy.\n\n"
        "1 runs, 1 assertions, 1 failures",
    ),
    "phpunit": (
        "TillTest.testPays failed: Failed asserting that false is true.",
        "tests/TillTest.php",
        "There was 1 failure:\n\n1) Tests\\TillTest::testPays\n"
        "Failed asserting that false is true.\n\n/home/me/shop/tests/TillTest.php:9\n\nFAILURES!",
    ),
    "linker": (
        "pay.c: undefined reference to `total'",
        "pay.c",
        "pay.c:(.text+0x5): undefined reference to `total'\ncollect2: error: ld returned 1",
    ),
    "rustc": (
        "src/lib.rs: error[E0308]: mismatched types",
        "src/lib.rs",
        "warning: unused\n --> src/b.rs:1:1\nerror[E0308]: mismatched types\n --> src/lib.rs:2:9",
    ),
    "msbuild": (
        "src/Till.cs: CS0103: No such name",
        "src/Till.cs",
        "D:\\a\\s\\s\\src\\Till.cs(9,5): error CS0103: No such name [D:\\a\\s\\s\\Shop.csproj]",
    ),
    "maven compiler": (
        "src/Till.java: cannot find symbol",
        "src/Till.java",
        "[INFO] Compiling\n[ERROR] /builds/acme/shop/src/Till.java:[9,5] cannot find symbol",
    ),
    "tsc": ("src/a.ts: TS2304: No name.", "src/a.ts", "src/a.ts:1:7 - error TS2304: No name."),
    "mypy": (
        "src/a.py: Bad [misc]",
        "src/a.py",
        "src/b.py:1: note: Hm\nsrc/a.py:3: error: Bad  [misc]",
    ),
    "ruff": ("src/a.py: F401 `os` unused", "src/a.py", "F401 [*] `os` unused\n --> src/a.py:1:8"),
    "black": ("src/a.py: would reformat", "src/a.py", "would reformat /home/me/shop/src/a.py"),
    "annotation": (
        "src/a.py: Bad",
        "src/a.py",
        "::error title=x,file=src/a.py,line=1,col=2::Bad%0Amore",
    ),
    "eslint": (
        "src/a.js: 'b' is not defined no-undef",
        "src/a.js",
        "/home/me/shop/src/a.js\n  1:1  warning  Unused  semi\n"
        "  2:1  error  'b' is not defined  no-undef",
    ),
    "node": (
        "TypeError: no card",
        "src/a.js",
        "TypeError: no card\n    at pay (/app/src/a.js:1:4)\n    at run (node:internal/a.js:2:3)",
    ),
    "npm": ('npm error Missing script: "a"', None, 'npm error Missing script: "a"\nnpm error'),
    "shell": (
        "./ci.sh: line 3: jq: command not found",
        None,
        "./ci.sh: line 3: jq: command not found",
    ),
    "docker": (
        "ValueError: no card",
        None,
        "#8 [3/4] RUN ./gen\n#8 0.412 ValueError: no card\nERROR: failed to solve: process ended",
    ),
}


@pytest.mark.parametrize("tool", OUTPUTS)
def test_a_tools_failure_is_one_lesson_with_its_error_and_file(repo, memory, tool):
    title, file, output = OUTPUTS[tool]
    learned = memory.learn(repo.write("output", output))
    found = [(each.record.title, next(iter(each.record.files), None)) for each in learned.proposals]
    assert found == [(title, file)], learned.warnings


def test_a_subtests_error_is_not_given_to_the_test_above_it(repo, memory):
    output = (
        "___ Till.test_open ___\nE   KeyError: 'drawer'\n___ Till.test_pay [cash] (n=1) ___\n"
        "E   KeyError: 'coin'\n=== short test summary info ===\n"
        "FAILED test_till.py::Till::test_open\nSUBFAILED[cash] (n=1) test_till.py::Till::test_pay"
    )
    found = [each.record for each in memory.learn(repo.write("output", output)).proposals]
    assert [(record.title, record.files) for record in found] == [
        ("Till.test_open failed: KeyError: 'drawer'", ("test_till.py",)),
        ("Till.test_pay failed: KeyError: 'coin'", ("test_till.py",)),
    ]


def test_of_a_long_diff_the_changed_lines_are_kept(repo, memory):
    output = (
        "FAIL till.test.js\n  ● pays\n\n    expect(received).toEqual(expected)\n\n"
        "    - Expected  - 1\n    + Received  + 1\n\n"
        + "".join(f'        "same{n}": 0,\n' for n in range(5))
        + '    -   "total": 2,\n    +   "total": 1,\n'
    )
    (proposal,) = memory.learn(repo.write("output", output)).proposals
    assert '"total": 1' in proposal.record.body
