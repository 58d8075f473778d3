"""Which places are listed, and what is said of them."""

import pytest

from support.twins import fix, found, loader, start


def twins(repo, before, after):
    start(repo, before)
    for path, text in after.items():
        repo.write(path, text)
    return repo.json("twins")["twins"]


def function(name, *lines):
    return f"function {name}(url) {{\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def test_a_helper_that_the_fix_wrote_is_not_its_twin(repo):
    def check(name, test):
        return function(name, f"if (isWindows && {test}) deny()")

    old = "url.includes('~')"
    helper = function("isShort", f"return isWindows && {old}") + "\nconst A = 1\n"
    before = {"a.js": "const A = 1\n" + check("a", old), "b.js": check("b", old)}
    listed = twins(repo, before, {"a.js": helper + check("a", "isShort(url)")})
    assert [each["symbol"] for each in listed] == ["b"]


def test_a_line_that_the_fix_only_indented_is_not_its_twin(repo):
    stale, miss = "logDebug(format(owner, url, age))", "logDebug(format(owner, url, user))"
    before = {"a.js": function("a", "if (old) {", f"  {stale}", "} else {", f"  {miss}", "}")}
    assert twins(repo, before, {"a.js": function("a", miss)}) == []


def test_calls_that_one_fix_mended_are_not_twins_of_each_other(repo):
    def call(name, *first):
        options = [*first, *(f"{name}{n}: {n}," for n in range(12))]
        options.insert(len(first) if name == "a" else 99, "sourceMaps: true,")
        return function(name, "transformSync(url, {", *(f"  {each}" for each in options), "})")

    before = {f"{name}.js": call(name) for name in "abc"}
    listed = twins(repo, before, {f"{name}.js": call(name, "babelrc: false,") for name in "ab"})
    assert [(each["path"], each["line"]) for each in listed] == [("c.js", 2)]
    assert "no `babelrc` nearby" in listed[0]["why"]


def test_a_call_that_the_fix_guarded_is_found_where_it_has_no_guard(repo):
    head, call = "const dest = req.headers['sec-fetch-dest']", "name = decodeURIComponent(url)"
    guarded = ("let name: Decoded", "try {", f"  {call}", "} catch (err) {", "  return", "}")
    before = {
        "a.ts": function("a", head, f"const {call}"),
        "bare.ts": function("bare", "return open(decodeURIComponent(source))"),
        "safe.ts": function("safe", "try {", *["  step()"] * 12, f"  {call}", "} finally {}"),
        "near.ts": function("near", head, "const name = clean(url)"),
    }
    (twin,) = twins(repo, before, {"a.ts": function("a", head, *guarded)})
    assert twin["symbol"] == "bare"
    assert twin["why"].endswith("as the fixed code does; it has no `try` nearby.")


def test_a_call_whose_input_the_fix_cleaned_is_found_under_its_own_name(repo):
    def a(*first):
        return "import { parse as lex } from 'lexer'\n" + function("a", *first, "return lex(url)")

    before = {"a.js": a(), "b.js": function("b", "use(parse(code))")}
    before["c.js"] = function("c", "use(JSON.parse(code))")
    listed = twins(repo, before, {"a.js": a("url = url.trim()")})
    assert [each["symbol"] for each in listed] == ["b"]


def test_the_manifest_and_the_imports_of_a_fix_are_not_searched_for(repo):
    def a(name, value):
        return f"import {{\n  relative,\n{name}  sep,\n}} from 'p'\n" + function("a", value)

    manifest = '{\n  "rollup": "2",\n  "vue": "3"\n}\n'
    before = {"a.js": a("", "use(relative(root, url))"), "b.js": a("", "use(relative(top, url))")}
    before |= {"package.json": manifest, "x/package.json": manifest}
    after = {"a.js": a("  slash,\n", "use(slash(relative(root, url)))")}
    after["package.json"] = manifest.replace('  "vue', '  "slash": "3",\n  "vue')
    assert [(each["path"], each["line"]) for each in twins(repo, before, after)] == [("b.js", 6)]


@pytest.mark.parametrize(
    ("suffix", "old", "new", "other"),
    [
        ("js", "warn('A plugin did not pass')", "fail('A plugin failed')", "log('did not pass')"),
        ("yml", "a: https://github.com/old/x", "a: https://x.org", "b: https://github.com/c"),
        (
            "sh",
            "if ready; then\n  deploy\nfi",
            "if ready; then\n  deploy\nfi\nsync",
            "deploy x\nfi",
        ),
    ],
)
def test_prose_addresses_and_keywords_are_no_evidence(repo, suffix, old, new, other):
    before = {f"a.{suffix}": f"{old}\n", f"b.{suffix}": f"{other}\n"}
    assert twins(repo, before, {f"a.{suffix}": f"{new}\n"}) == []


def test_a_place_is_not_said_to_lack_its_own_name_or_a_variable(repo):
    start(repo, {"app/cli.py": loader("NotFound")})
    fix(repo)
    text = (repo.root / "app/web.py").read_text(encoding="utf-8")
    repo.write("app/web.py", text.replace("raise NotFound(key)", "err = NotFound(key)"))
    (twin,) = repo.json("twins")["twins"]
    assert "nearby" not in twin["why"]


def test_a_long_block_that_the_fix_replaced_is_found_only_in_a_copy(repo):
    block = "".join(f"    step{n}(node, scope{n})\n" for n in range(30))
    others = {"b.py": f"def b():\n{block}", "c.py": "def c():\n    step3(node, scope3)\n"}
    start(repo, {"a.py": f"def a():\n{block}", **others})
    repo.write("a.py", "def a():\n    walk(tree)\n")
    assert found(repo) == [("b.py", "b")]


def test_a_change_without_a_mistake_names_a_next_step(repo):
    start(repo)
    repo.write("app/web.py", f"# Why.\n{loader('web_profile')}")
    assert "`hardwon leads`" in repo.json("twins")["reason"]


def test_a_higher_limit_looks_for_every_edit_as_the_warning_says(repo):
    start(repo, {f"app/m{n}.py": loader("load") for n in range(13)})
    for n in range(13):
        repo.write(f"app/m{n}.py", loader("load", check=True))
    assert "`--limit 13` looks for all" in repo.json("twins")["warnings"][0]
    assert repo.json("twins", "--limit", "13")["warnings"] == []


def test_a_line_beside_a_nested_function_is_listed_once_and_is_no_bracket(repo):
    def server(name, value):
        inner = ("  builtins() {", "    return flags(builtin)", "  },")
        return function(name, "hot.on({", *inner, "})", f"reload(flags, builtin, {value})")

    before = {"a.js": server("a", "url"), "b.js": server("b", "url")}
    listed = twins(repo, before, {"a.js": server("a", "unwrap(url)")})
    assert [(each["path"], each["line"]) for each in listed] == [("b.js", 7)]
