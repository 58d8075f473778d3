import pytest

from hardwon_plugins.hosts.tool_calls import ToolCall

TEXT = "def a():\n    return 1\n\ndef b():\n    return 1\n"


def after(tool, **arguments):
    [(_, apply, _)] = ToolCall({"tool_name": tool, "tool_input": arguments}, "/repo").edits()
    return apply(TEXT)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"content": "new\n"}, "new\n"),
        ({"file_text": ""}, ""),
        ({"old_string": "def a", "new_string": "def c"}, TEXT.replace("def a", "def c")),
        (
            {"old_str": "def b():\nreturn 1", "new_str": "b = 1"},
            "def a():\n    return 1\n\nb = 1\n",
        ),
        ({"old_string": "absent", "new_string": "new"}, TEXT + "new\n"),
        ({"old_string": "def a():\n  pass", "new_string": "def a():\n  b"}, TEXT + "  b\n"),
        ({"old_string": "def  b( ):", "new_string": "def c():"}, TEXT.replace("def b", "def c")),
        ({"oldString": "def a", "newString": "def c"}, TEXT.replace("def a", "def c")),
        ({"code": "# ...\ndef b():\n    c()"}, TEXT + "# ...\n    c()\n"),
        (
            {
                "edits": [
                    {"old_string": "1", "new_string": "2"},
                    {"old_string": "2", "new_string": "3"},
                ]
            },
            TEXT.replace("1", "3"),
        ),
    ],
)
def test_an_edit_gives_the_text_that_the_file_will_have(arguments, expected):
    assert after("Edit", file_path="a.py", **arguments) == expected


@pytest.mark.parametrize(
    ("hunks", "expected"),
    [
        ("@@ def b():\n-    return 1\n+    return 2\n", TEXT[:-2] + "2\n"),
        ("@@\n-return 1\n+    return 2\n@@\n-return 1\n+    return 2\n", TEXT.replace("1", "2")),
        ("@@\n     return 1\n\n+x = 1\n def b():\n", TEXT.replace("def b", "x = 1\ndef b")),
        ("@@\n+x = 1\n*** End of File\n", TEXT + "x = 1\n"),
        ("@@\n-absent\n+x = 1\n", TEXT + "x = 1\n"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_patch_gives_the_text_that_the_file_will_have(hunks, expected, newline):
    patch = f"*** Begin Patch\n*** Update File: a.py\n{hunks}*** End Patch\n"
    assert after("apply_patch", command=patch.replace("\n", newline)) == expected
