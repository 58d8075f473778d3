"""In each language, formatting and neighbours leave an anchor fresh, and a real edit does not."""

from typing import NamedTuple

import pytest


class Sample(NamedTuple):
    """`code` defines `symbol` with `<` and "late" in it, then a neighbour that returns 111."""

    path: str
    symbol: str
    comment: str
    code: str
    reformatted: str


C_CODE = """int fee(int days) {
  if (days < 3 && ok("late")) return days * 2 + 1;
  return 0;
}
int other(void) { return 111; }
"""
C_REFORMATTED = """int
fee(int days)
{
    if ((days < 3) && ok("la"
                         "te"))
        return (days * 2) + 1;
    return (0);
}
int other(void) { return 111; }
"""
JS_CODE = """export function fee(days) {
  const kinds = [new Date, {'late': 1.0}].map(x => x)
  return days < 3 && ok('late') || kinds
}
function other() { return 111 }
"""
JS_REFORMATTED = """export function fee(
  days,
) {
  const kinds = [new Date(), { late: 1 }].map((x) => x);
  return (
    (days < 3 && ok("late")) || kinds
  );
}
function other() { return 111 }
"""
CLASS_CODE = """class Cart {
  int fee(int days) { int[] all = {1, 2}; return days < 3 ? ok("late") : all[0]; }
  int other() { return 111; }
}
"""
CLASS_REFORMATTED = """class Cart
{
    int fee(int days)
    {
        int[] all = { 1, 2, };
        return (days < 3) ? ok("la"
                               + "te") : all[0];
    }
    int other() { return 111; }
}
"""
SAMPLES = [
    Sample(
        "a.py",
        "Cart.fee",
        "# why",
        """class Cart():
    def fee(self, days):
        '''Say how
        much.'''
        for (a, b) in pairs: log(u'it\\'s', 0XFF, 1E5); done()
        return days < 3 and ok('late'), 2
    def other(self): return 111
""",
        '''class Cart:

  def fee(
      self,
      days,
  ):
    """Say how
    much.
    """
    for a, b in pairs:
      log("it's", 0xFF, 1e5)
      done()
    return (
        (days < 3) and ok("la" "te"),
        2,
    )

  def other(self):
    return 111
''',
    ),
    Sample("a.js", "fee", "// why", JS_CODE, JS_REFORMATTED),
    Sample(
        "a.ts",
        "fee",
        "/* why */",
        """function fee(days: number, kind: 'a' | 'b', o: {a: string, b: number}): boolean {
  return days < 3 && ok('late')
}
const other = () => 111
""",
        """function fee(
  days: number,
  kind:
    | "a"
    | "b",
  o: { a: string; b: number; },
): boolean {
  return days < 3 && ok("late");
}
const other = () => 111;
""",
    ),
    Sample(
        "a.tsx",
        "Fee",
        "// why",
        """const Fee = (p: Props) =>
  p.days < 3 && <p title='late'>Pay <b>now</b> or never</p>
const Other = () => 111
""",
        """const Fee = (p: Props) =>
  p.days < 3 && (
    <p title="late">
      Pay{" "}
      <b>now</b> or
      never
    </p>
  );
const Other = () => 111;
""",
    ),
    Sample(
        "a.go",
        "Cart.Fee",
        "// why",
        """package a
func (c *Cart) Fee(days int) (bool) {
  x := []int{1,2}; if (days < 3) { return ok("late", x) }; return false }
func Other() int { return 111 }
""",
        """package a

func (c *Cart) Fee(days int) bool {
\tx := []int{
\t\t1,
\t\t2,
\t}
\tif days < 3 {
\t\treturn ok("late", x)
\t}
\treturn false
}
func Other() int { return 111 }
""",
    ),
    Sample(
        "a.rs",
        "Cart::fee",
        "/// why",
        """impl<T> Cart<T> {
  fn fee(&self, days: u8) -> u8 {
    if ((days < 3)) { return 1 }
    match days { 4 => ok("late", vec![1, 2]), _ => run(|x| { x + 1 }) }
  }
  fn other() -> u8 { 111 }
}
""",
        """impl<T> Cart<T> {
    fn fee(
        &self,
        days: u8,
    ) -> u8 {
        if (days < 3) {
            return 1;
        }
        match days {
            4 => {
                ok("late", vec![1, 2,])
            }
            _ => run(|x| x + 1),
        }
    }
    fn other() -> u8 { 111 }
}
""",
    ),
    Sample("Cart.java", "Cart.fee", "/** why */", CLASS_CODE, CLASS_REFORMATTED),
    Sample("a.c", "fee", "/* why */", C_CODE, C_REFORMATTED),
    Sample("a.cpp", "fee", "// why", C_CODE, C_REFORMATTED),
    Sample("Cart.cs", "Cart.fee", "/// why", CLASS_CODE, CLASS_REFORMATTED),
    Sample(
        "a.rb",
        "Cart#fee",
        "# why",
        """class Cart
  def fee days
    if (days < 3) then ok 'late', [1, 2]; end
  end
  def other; 111; end
end
""",
        """class Cart
    def fee(days)
        if days < 3
            ok("late", [
                1,
                2,
            ])
        end
    end

    def other
        111
    end
end
""",
    ),
]
each_language = pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.path)


@pytest.fixture
def after(repo, memory):
    """Anchor some code, and get a function that says what an edit makes of it."""

    def anchor(place, code):
        path = place.partition(":")[0]
        repo.write(path, code)
        id = memory.remember(f"Mind {place}.", anchors=[place]).id
        assert repo.warnings == []

        def freshness(edited):
            assert edited != code
            repo.write(path, edited)
            return next(verdict for verdict in memory.verify() if verdict.id == id).freshness

        return freshness

    return anchor


@each_language
def test_only_an_edit_to_its_own_code_changes_a_symbol(sample, after):
    code = sample.code
    freshness = after(f"{sample.path}::{sample.symbol}", code)
    assert freshness(sample.reformatted) == "fresh"
    assert (
        freshness(
            code.replace("\n", f" {sample.comment}\n").replace(f"how {sample.comment}", "how")
        )
        == "fresh"
    )
    assert freshness(f"{sample.comment}\n\n{code}".replace("111", "222")) == "fresh"
    assert freshness(code.replace("\n", "\r\n").encode("utf-16")) == "fresh"
    assert freshness(code.replace(" < ", " <= ")) == "changed"
    assert freshness(code.replace("late", "Late")) == "changed"
    assert freshness(code.replace("late", "la te")) == "changed"


@each_language
def test_a_whole_file_is_compared_by_its_code(sample, after):
    freshness = after(sample.path, sample.code)
    assert freshness(f"{sample.comment}\n{sample.reformatted}") == "fresh"
    assert freshness(sample.code.replace("111", "222")) == "changed"


@each_language
def test_a_renamed_symbol_has_moved(sample, after):
    freshness = after(f"{sample.path}::{sample.symbol}", sample.code)
    assert freshness(sample.code.replace(sample.symbol[-3:], "charge", 1)) == "moved"


@pytest.mark.parametrize(
    ("place", "code", "old", "new"),
    [
        # Overloads, decorators and nested definitions.
        ("a.py::f", "@overload\ndef f(a: int): ...\ndef f(a): pass\n", "int", "str"),
        ("a.py::f", "@cache(1)\ndef f(): pass\n", "1", "2"),
        (
            "a.py::C.x",
            "class C:\n  @property\n  def x(s): 1\n  @x.setter\n  def x(s, v): 2\n",
            "2",
            "3",
        ),
        ("a.py::f.<locals>.g", "def f():\n  def g(): return 1\n", "1", "2"),
        ("t.py::TestX::test_y[a.b-1]", "class TestX:\n  def test_y(s): 1\n", "1", "2"),
        ("a.py::method", "class C:\n  async def method(s): 1\n", "1", "2"),
        ("a.py::LIMIT", "SIZE = LIMIT = 1\n", "1", "2"),
        ("a.ts::f", "function f(a: string): void\nfunction f(a: any) {}\n", "string", "number"),
        ("a.ts::C.m", "class C {\n  @Get('/a')\n  m() {}\n}\n", "/a", "/b"),
        ("a.ts::C", "@Page('/a')\nexport class C {}\n", "/a", "/b"),
        ("a.ts::I", "export interface I { a: string }\n", "string", "number"),
        ("a.js::f.g", "function f() { const g = () => 1 }\n", "1", "2"),
        ("a.js::api.get", "const api = { get: function () { return 1 } }\n", "1", "2"),
        ("a.js::run", "module.exports.run = () => 1\n", "1", "2"),
        (
            "a.test.js::cart > adds up",
            "describe('cart', () => { it('adds up', () => 1) })\n",
            "1",
            "2",
        ),
        ("a.go::(*List).Add", "package a\nfunc (l *List[T]) Add() { x(1) }\n", "1", "2"),
        ("a.go::shop.Limit", "package shop\nconst (\n  Limit = 1\n)\n", "1", "2"),
        ("a.rs::tests::works", "mod tests {\n  #[cfg(unix)]\n  fn works() {}\n}\n", "unix", "test"),
        ("a.rs::Cart::fmt", "impl Display for Cart { fn fmt() { 1 } }\n", "1", "2"),
        ("A.java::A.f(int)", "class A { void f(int a) {} void f(long a) {} }\n", "long", "char"),
        ("A.java::p.A$B.f", "class A { class B { @Timed(1) void f() {} } }\n", "1", "2"),
        ("a.c::f", "char *f(void);\nstatic char *f(void) { return g(1); }\n", "1", "2"),
        ("a.c::MAX", "#define MAX (1 + 4)\n", "1", "2"),
        (
            "a.cpp::n::A::f",
            "namespace n { void A::f(int) {} void A::f(long) {} }\n",
            "long",
            "char",
        ),
        ("a.hpp::A::operator==", "struct A { bool operator==(A&) { return 1; } };\n", "1", "0"),
        ("a.hpp::f", "template <int N = 1>\nint& f() {}\n", "1", "2"),
        ("a.cc::Cart.Adds", "TEST(Cart, Adds) { f(1); }\n", "1", "2"),
        (
            "A.cs::Shop.A.F",
            "namespace Shop;\nclass A { [Http(1)] void F() {} void F(int a) {} }\n",
            "1",
            "2",
        ),
        ("A.cs::A.F.G", "class A { void F() { int G() => 1; } }\n", "1", "2"),
        ("a.rb::M::C.make", "module M\n  class C\n    def self.make = 1\n  end\nend\n", "1", "2"),
        # Punctuation and layout that do mean something.
        ("a.py::f", "def f(): return (a + b) * c\n", "(a + b)", "a + b"),
        ("a.py::f", "def f(): return (a,)\n", ",", ""),
        ("a.py::f", "def f(): return g((a, b))\n", "(a, b)", "a, b"),
        ("a.py::f", "def f(): return a[b,]\n", ",", ""),
        ("a.py::f", "def f(): return g()\n", "g()", "g"),
        ("a.py::f", "def f():\n  if a:\n    b()\n    c()\n", "    c", "  c"),
        ("a.py::f", "def f(): return '\\n'\n", " '", " r'"),
        ("a.py::f", "def f(): return 'a'\n", " '", " b'"),
        ("a.py::f", "def f(): return '{a}'\n", " '", " f'"),
        ("a.py::f", "def f(): return f'{a:>3}'\n", "3", "4"),
        ("a.py::f", "def f(): return '# a'\n", "# a", "# b"),
        ("a.py::f", "def f(): return 1.0\n", ".0", ""),
        ("a.js::f", "function f() { const [, a] = b }\n", ",", ""),
        ("a.js::f", "function f() { for (a;;) {} }\n", "a;;", ";a;"),
        ("a.js::f", "function f() { return `a ${b}` }\n", "a $", "a  $"),
        ("a.js::f", "function f() { if (a) b() }\n", "(a)", "(a);"),
        ("a.js::f", "export function f() {}\n", "export ", ""),
        ("a.ts::f", "const f = () => 1\n", "const", "export const"),
        ("a.ts::f", "export const e = 1, f = 2\n", "export ", ""),
        ("a.tsx::F", "export default class F {}\n", "default ", ""),
        ("a.go::f", "package a\nconst (\n  e = 1\n  f = 2\n)\n", "const", "var"),
        ("a.js::f", "function f() { a?.b.c }\n", "a?.b", "(a?.b)"),
        ("a.ts::f", "function f() { (a?.(1).b)![0] }\n", "(a?.(1).b)", "a?.(1).b"),
        ("a.ts::f", "function f() { a?.[0].b() }\n", "a?.[0].b", "(a?.[0].b)"),
        ("a.js::f", "function f() { RegExp('\\d') }\n", "\\", "\\\\"),
        ("a.js::f", "function f() { String.raw`\\d` }\n", "\\", ""),
        ("a.go::f", 'package a\nfunc f() { g("a\\n") }\n', '"', "`"),
        ("a.rs::f", "fn f() { g() }\n", "g()", "g();"),
        ("a.rb::f", "def f = '#{a}'\n", "'", '"'),
        ("A.java::f", 'class A { void f() { g(a + "b" + c); } }\n', '"b" + c', 'c + "b"'),
        ("a.js::query", "module.exports = function query() { return 1 }\n", "1", "2"),
        ("a.ts::xhr", "define(req, function xhr() { return 1 })\n", "1", "2"),
        ("a.c::f", "int f() { return - 1; }\n", "- ", ""),
        # Lines that are only a part of one token.
        ("a.py:2-3", 'Q = """\nselect a\nwhere b = 1\n"""\n', "b = 1", "b = 2"),
        ("a.go:3", "package a\nconst q = `\nwhere b = 1\n`\n", "b = 1", "b > 1"),
        ("a.c:2-3", "#define M \\\n  a(1); \\\n  b(); \\\n  c()\n", "a(1)", "a(2)"),
        # Files without a grammar.
        ("a.kt::fee", "fun fee(): Int {\n  return 1\n}\n", "1", "2"),
        ("a.yml::db.port", "db:\n  port: 1\n", "1", "2"),
        ("a.yml", "a:\n  b: 1\n  c: 2\n", "  c", "c"),
        ("a.toml::tool.ruff", "[tool.ruff]\nwidth = 1\n", "1", "2"),
        ("a.md::Set up", "## Set up\n\nRun it.\n", "Run", "Stop"),
        ("a.sql", "select 1 where (a or b) and c;\n", "(a or b)", "a or b"),
    ],
)
def test_this_edit_is_a_change_and_a_new_neighbour_is_not(place, code, old, new, after):
    freshness = after(place, code)
    assert freshness(code.replace(old, new)) == "changed"
    assert freshness(f"\n\n{code}\n") == "fresh"


@pytest.mark.parametrize(
    ("place", "code", "edited"),
    [
        (
            "a.py::A.f",
            "class A:\n  def f(s): 1\nclass B:\n  def f(s): 2\n",
            "class A:\n  def f(s): 1\n",
        ),
        ("a.py::f.g", "def f():\n  def g(): 1\n  a()\n", "def f():\n  def g(): 1\n  b()\n"),
        (
            "A.java::f",
            "class A { void f(int a) {} void f() {} }",
            "class A { void f() {} void f(int a) {} }",
        ),
        ("a.rs", "use b::{y, x};\nuse a::z;\n", "use a::z;\nuse b::{x, y};\n"),
        ("a.go::f", 'func f() { g("abc", "\\\\d\\"") }\n', 'func f() { g(`abc`, `\\d"`) }\n'),
        ("a.ts::f", "const f = ['`', `a${b+1}`]\n", "const f = [`\\``, `a${ b + 1 }`]\n"),
        ("a.ts::f", "const f = [(a?.b)?.c, (a.b).c]\n", "const f = [a?.b?.c, a.b.c]\n"),
        ("a.cc::f", "void f() { a = (T*) - 1; }\n", "void f() { a = (T*)-1; }\n"),
        ("a.c::M", "#define M(a) a+1 // why\n", "#define M(a) \\\n  a + 1\n"),
        ("a.yml", "a:\n  b: 1\n", "---\na:\n\tb: 1\n"),
        ("a.json", '{"a":[1,2]}', '{\n  "a": [\n    1,\n    2\n  ]\n}\n'),
        ("a.yml::db", "db:\n  host: 'x'\nweb: 1\n", '# why\ndb:\n    host: "x"  # so\nweb: 2\n'),
        (
            "a.md::Use",
            "# Use\nOne two\nthree.\n# End\n",
            "# Use\n\nOne\ntwo three.\n# End\nMore.\n",
        ),
        ("a.kt::f", "fun f() {\n  g()\n}\nfun g() = 1\n", "fun f() { g() } // why\nfun g() = 2\n"),
    ],
)
def test_this_edit_is_no_change(place, code, edited, after):
    assert after(place, code)(edited) == "fresh"
