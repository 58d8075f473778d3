import random
import subprocess
import sys

import pytest

from hardwon import InputError
from hardwon.plugin import Signal, Workspace, decode, detect_encoding

LESSONS = [
    ("Nie ponawiaj płatności po błędzie banku, bo klient zapłaci dwa razy.", "cp1250"),
    ("Platbu po chybě banky nikdy neopakujte, zákazník by zaplatil dvakrát.", "cp1250"),
    ("אין לנסות שוב תשלום אחרי שגיאה של הבנק, כי הלקוח ישלם פעמיים.", "cp1255"),
]


@pytest.mark.parametrize(("text", "encoding"), LESSONS, ids=["Polish", "Czech", "Hebrew"])
def test_a_lesson_in_a_windows_code_page_is_read_and_stored_rightly(repo, text, encoding):
    content = f"---\ntitle: Payments\nfiles: src/*\n---\n{text}\n"
    file = repo.write(".hardwon/memory/pay.md", content.encode(encoding))
    assert [record["body"] for record in repo.json("list")["records"]] == [text]
    with repo.open() as memory:
        memory.edit("pay", severity="high")
    stored = file.read_text("utf-8")
    assert text in stored
    assert "severity: high" in stored


@pytest.mark.parametrize("bom", ["", "\ufeff"], ids=["bare", "bom"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize(
    "text", ["retries = 3\n", "# Ошибка оплаты\nx = 1\n", "# 支付 café\nx = 1\n"]
)
def test_unicode_is_read_and_can_be_written_back(text, encoding, bom):
    data = (bom + text).encode(encoding)
    assert decode(data, "a.py") == text
    assert (bom + text).encode(detect_encoding(data)) == data


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("x = '\0'\n", "utf-8"),
        ("é = 1\0\ny = '\0'\n", "utf-8"),
        ("\x1b[31mFAILED\x1b[0m test_a\n" * 20 + "\0", "utf-8"),
        ("\x1b[31mÉchec\x1b[0m de la requête à la base de données\n" * 20, "cp1252"),
        ("x = 1\n" * 40_000 + LESSONS[0][0], "cp1250"),
    ],
    ids=["nul", "two nuls", "coloured log with nul", "coloured legacy log", "late accents"],
)
def test_awkward_text_is_text(text, encoding):
    assert decode(text.encode(encoding), "a.log") == text


@pytest.mark.parametrize("data", [bytes(100), b"\0\1\2\3" * 50, random.Random(1).randbytes(2000)])
def test_binary_data_is_refused_by_name(data):
    with pytest.raises(InputError, match=r"a\.bin: this is binary"):
        decode(data, "a.bin")


def test_a_long_input_whose_head_ends_inside_a_character_is_utf_8(repo):
    text = "x" * (256 * 1024 - 1) + "ż\npłatność"
    signal = Signal(repo.write("a.log", text.encode()), Workspace(repo.root), pytest.fail)
    assert list(signal.lines())[-1] == "płatność"


def test_utf_8_needs_no_detector():
    script = (
        "import sys; from hardwon.plugin import decode;"
        r"decode('\ufeff\u017c = 1\0\n'.encode(), ''); print('chardet' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"False"


def test_one_damaged_byte_in_utf_8_costs_only_that_byte():
    text = "Płatności są księgowane dwa razy, więc żądanie musi być idempotentne."
    assert decode(text.encode() + b" \xff", "a.md") == f"{text} \ufffd"
