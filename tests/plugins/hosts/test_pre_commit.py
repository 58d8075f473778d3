"""The hooks that are offered to pre-commit."""

import shlex

import yaml

from support import PROJECT


def test_the_pre_commit_hook_fails_on_a_conflict(repo):
    hook = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_bytes())[0]
    arguments = shlex.split(hook["entry"])[1:]
    repo.lesson("one", "Webhooks arrive twice, so handlers must be idempotent.")
    repo.run(*arguments)
    repo.lesson("two", "Webhooks arrive twice, so handlers must be idempotent.")
    repo.run(*arguments, code=1)
