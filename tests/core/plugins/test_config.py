import pytest

from hardwon import InputError
from support import ids

CONFIG = ".hardwon/config.yml"


def test_an_unknown_key_gets_the_nearest_known_one(repo, memory):
    repo.write(CONFIG, "plugns: []\nmemoryProviders: {provider: []}\n")
    for _ in ("parsed", "cached"):
        assert memory.recall("x").warnings == (
            f'{CONFIG}: unknown key "plugns" is ignored; did you mean "plugins"?',
            f'{CONFIG}: unknown key "provider" is ignored; did you mean "providers"?',
        )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("areas:\n  a: [x\n", ":2: not valid YAML"),
        ("areas:\n\ta: [x]\n", "replace the tab on line 2"),
        ("areas:\n  a:\xa0[x]\n  b: [y]\n", "replace the no-break space on line 2"),
        ("- a\n", "expected keys"),
        ("areas: 3\n", 'areas "3" is not a set of keys'),
        ("memoryProviders: {providers: [a, a]}", "listed twice"),
        ("a: " + "[" * 500 + "]" * 500, "deeper than 50"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "expands",
        ),
    ],
    ids=range(8),
)
def test_a_broken_config_is_one_clear_error(repo, text, cause):
    repo.write(CONFIG, text)
    message = repo.run("recall", "x", code=1).stderr
    assert message.startswith(f"error: {CONFIG}")
    assert cause in message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_config_reads_the_same_however_it_was_saved(repo, memory, encoding):
    repo.lesson("a", "Use cents.", areas=["billing"])
    repo.write(CONFIG, "\r\n# Café\r\nAreas:\r\n  billing: .\\pay\\\r\n\r\n".encode(encoding))
    assert ids(memory.recall(files=["pay/a.py"])) == ["a"]


def test_a_config_that_is_a_symlink_out_of_the_repository_is_refused(repo, memory, tmp_path):
    (tmp_path / "outside.yml").write_text("plugins: []", encoding="utf-8")
    (repo.root / ".hardwon").mkdir()
    (repo.root / CONFIG).symlink_to(tmp_path / "outside.yml")
    with pytest.raises(InputError, match="symlink"):
        memory.recall("x")
