"""Find the shell commands that a document quotes. They are stored for display and never run."""

import re

from hardwon_plugins.learners.documents.outline import Block

_SHELLS = ("", "bash", "sh", "shell", "zsh", "console", "powershell", "pwsh", "cmd")
_COMMAND = re.compile(
    r"(?:[A-Z_]+=\S* )*(?:(?:make|just|pytest|tox|nox|rspec|rake|ctest)\b(?![./:=-])|\./[\w./-]+"
    r"|(?:npm|npx|pnpm|yarn|bunx?|deno|node|uvx?|pip3?|poetry|pdm|hatch|python3?|ruff|mypy|black|go"
    r"|cargo|mvn|gradle|dotnet|bundle|composer|php|mix|swift|flutter|dart|cmake|bazel|docker|task"
    r"|docker-compose|kubectl|helm|terraform|git|gh|pre-commit|eslint|prettier|tsc|vitest|jest"
    r"|golangci-lint|turbo|nx|mise|bash|sh|curl|xcodebuild|sbt|(?:bin|scripts?)/[\w./-]+) [^=])"
)


def is_command(text: str) -> bool:
    """Return whether the text starts like a shell command."""
    return bool(_COMMAND.match(text[:300]))


def commands_in(block: Block) -> list[str]:
    """Return the commands in a shell code block, or in backticks in any other block."""
    if block.kind != "code":
        return [code for code in re.findall("`([^`]+)`", block.text) if is_command(code)]
    if block.language not in _SHELLS:
        return []
    joined = block.text.replace("\\\n", " ")
    lines = (line.strip().removeprefix("$ ") for line in joined.split("\n"))
    return [" ".join(line.split()) for line in lines if is_command(line)]
