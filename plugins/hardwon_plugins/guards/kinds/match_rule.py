"""Reading an ast-grep rule without ast-grep, which passes over some mistakes in silence."""

import re
from collections.abc import Iterator
from typing import Any

from hardwon import InputError
from hardwon.plugin import load_yaml, shorten
from hardwon_plugins.guards.model import Guard

_RELATIONS = ("has", "inside", "follows", "precedes")
_NESTED = (*_RELATIONS, "all", "any", "not", "stopBy")
_KEYS = ("pattern", "kind", "regex", "nthChild", "range", "matches", "field", *_NESTED)
_BESIDE = ("constraints", "utils")
_MAX_DEPTH = 40
_RULE_IN_YAML = r"(?m)\A\s*\{\s*['\"]?(?:KEY)['\"]?\s*:|^(?:KEY):(?:\s|$)".replace(
    "KEY", "rule|pattern|kind|regex|all|any|not|has|inside|follows|precedes|matches"
)
# Alone, a call parses as a declaration or a conversion in these languages.
_AROUND_A_CALL = {"c": "void f() { %s; }", "cpp": "void f() { %s; }", "go": "func f() { %s }"}
_CALL = r"(?!(?:if|for|while|switch|sizeof|return|func)\b)[\w$][\w$.:>\0-]*\0"


def read_rule(text: str) -> Any:
    """Return the rule that a text holds as YAML or JSON, or else the text, which is a pattern."""
    return load_yaml(text, "the rule") if re.search(_RULE_IN_YAML, text) else text


def config_of(guard: Guard) -> dict[str, Any]:
    """Return a guard's rule as ast-grep takes it. Raise InputError if it is not well formed."""
    value = {"pattern": guard.value} if isinstance(guard.value, str) else guard.value
    if isinstance(guard.value, str) and re.search(_RULE_IN_YAML, guard.value):
        raise InputError("its rule is quoted as text; write it as keys and values below `match:`")
    inner = dict(value) if isinstance(value, dict) else {"rule": value}
    config = {key: inner.pop(key) for key in _BESIDE if key in inner}
    config |= {key: guard.options[key] for key in _BESIDE if key in guard.options}
    inner.pop("language", None)
    if not all(isinstance(each, dict) for each in config.values()):
        raise InputError("`constraints` and `utils` give a rule for each name; correct them")
    others = [rule for each in config.values() for rule in each.values()]
    config["rule"] = inner.get("rule", inner)
    for rule in (config["rule"], *others):
        _validate(rule, _MAX_DEPTH)
    return config


def _validate(rule: Any, depth: int) -> None:
    if not (isinstance(rule, dict) and rule and depth):
        shown = shorten(str(rule), 40)
        raise InputError(f"{shown} is no ast-grep rule; give one such as {{pattern: 'f($A)'}}")
    for key, value in rule.items():
        if key not in _KEYS:
            raise InputError(f"a rule takes no key `{shorten(key, 40)}`; use {', '.join(_KEYS)}")
        if key == "pattern" and isinstance(value, str):
            if re.search(r"[][(){}]|\A\s*[`\u2018\u201c]\w", _outer(value)) or not value.strip():
                raise InputError(
                    f'the pattern "{shorten(value, 60)}" is not whole code; close its brackets, '
                    "and write $A for any one expression or $$$ for several"
                )
        elif key in _NESTED and not (key == "stopBy" and isinstance(value, str)):
            for each in value if isinstance(value, list) else [value]:
                _validate(each, depth - 1)


def _outer(pattern: str) -> str:
    """Return a pattern with a NUL in place of each outermost pair of brackets."""
    text = re.sub(r"""(["'])(?:\\.|(?!\1)[^\\\n])*\1|\\.""", "s", pattern.strip())
    for _ in range(_MAX_DEPTH):
        text, found = re.subn(r"\([^][(){}]*\)|\[[^][(){}]*\]|\{[^][(){}]*\}", "\0", text)
        if not found:
            break
    return text


def for_language(rule: Any, language: str) -> Any:
    """Return a rule in which each pattern that is a bare call is parsed as a call."""
    if isinstance(rule, list):
        return [for_language(each, language) for each in rule]
    if not isinstance(rule, dict) or language not in _AROUND_A_CALL:
        return rule
    rule = {key: for_language(value, language) for key, value in rule.items()}
    pattern = rule.get("pattern")
    if isinstance(pattern, str) and re.fullmatch(_CALL, _outer(pattern)) and pattern[-1] != "]":
        context = _AROUND_A_CALL[language] % pattern.strip()
        rule["pattern"] = {"context": context, "selector": "call_expression"}
    return rule


def needed_words(rule: dict[str, Any]) -> Iterator[list[str]]:
    """Yield lists of words. A text that lacks all the words of one list has no match."""
    if isinstance(pattern := rule.get("pattern"), str):
        yield from ([word] for word in re.findall(r"(?<![\w$])\w+", pattern))
    if found := re.fullmatch(r"\^?(?:\(([\w|]+)\)|(\w+))\$?", str(rule.get("regex", ""))):
        yield (found[1] or found[2]).split("|")
    for key in (*_RELATIONS, "all"):
        for each in value if isinstance(value := rule.get(key, []), list) else [value]:
            yield from needed_words(each)
