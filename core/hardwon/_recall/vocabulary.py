"""Lists of words, mostly English, that say little about the subject of a task or a lesson."""

STOP = frozenset(
    """
    a about am an and any are aren as at be been being but by can could couldn d did didn do does
    doesn doing don for from had has hasn have haven having he her him his how i if in into is isn
    it its ll m me my no nor not of on or our please re s shall she should shouldn so such t than
    that the their them then there these they this those to us ve was wasn we were what when where
    which while who whom whose why will with won would wouldn you your
    """.split()  # noqa: SIM905
)

# Small talk, and words found in any programming task or path. They need a list: a store of five
# lessons cannot show that they are common, and no store shows how often prompts say "thanks".
_GENERIC = frozenset(
    """
    able above actual add after afternoon again against ago agree ahead all allow almost along
    already alright also although always amazing another answer anymore anyone anything anyway
    appear apply approach around ask available avoid away awesome back bad basic because become
    before begin behind believe below best better between big bit both break bring broke broken bug
    bye call came cannot care careful carry case cause certain change check cheers clean clear code
    come commit complete confirm consider continue cool correct couple course create current day
    decide definite describe detail different done down due during each earlier early easy either
    else end enough ensure entire error even evening ever every everyone everything exact example
    excellent exist expect explain fail far feel few figure file final find fine finish first fix
    follow forget found full function further gave general get give go goes gone good got great
    guess half handle happen happy hard hear hello help here hey hi hmm hope however idea implement
    important improve include inside instead issue item just keep kind knew know last late later
    least leave left less let lgtm like line little long look lot love made main make many matter
    may maybe mean mention might mind minor minute moment more morning most move much must name
    need never new next nice night none nope note nothing notice now off often oh ok okay old once
    one only onto oops option other otherwise out over own part people per perfect perhaps pick
    place plan point possible prefer pretty previous probably problem proceed project proper push
    put question quick quite rather ready real reason recent remember remove repo rest result right
    run said same saw say second see seem seen sense set several short show side simple since small
    some somehow someone something sometimes somewhere soon sorry sound start step still stop stuff
    suggest summarise summarize summary support sure take talk task team tell test thank thing
    think though thought three through thx time today together told tomorrow too took top tried
    tries try turn two under understand undo unless until up update upon use usual various very via
    wait want way week welcome well went whatever whenever whether whole within without wonder work
    worry worth wow write written wrong wrote yeah year yep yes yesterday yet yourself
    cc cjs cpp cs hpp js jsx md mjs py pyi rb rs sh src ts tsx txt yml
    aber auch auf bitte danke das dass dem den der die ein eine fur ich ist mit nicht und von weiter
    avec dans des est la le les merci pas pour qui sur une con del el en gracias las los para por
    que una nao obrigado uma для и из как на не по спасибо что это
    继续 繼續 谢谢 謝謝 你好 好的 可以 一下 我们 这个 什么 して ます です くだ ださ さい
    """.split()  # noqa: SIM905
)
# Common software terms. Each has a meaning, but one alone is no sign of a shared subject.
_COMMON = frozenset(
    """
    access account action api app application argument array branch build button class client
    command comment component config configuration content count data date default delete
    dependency directory display doc document documentation edit element endpoint event feature
    field folder form format generate git group handler header id import index info information
    input install interface job key large level library link list load local log logic loop manager
    message method mode model module number object open order output package page parameter path
    pattern print process program property public pull query read record refactor release rename
    replace report request require response return review rule save screen script section send
    server service setting share size source state status store string style system table text tool
    type user value variable version view word worker
    """.split()  # noqa: SIM905
)
_ENDINGS = ("", "s", "es", "d", "ed", "ing", "ly")
_PRODUCT_NAMES = frozenset(
    ("github", "gitlab", "javascript", "typescript", "postgresql", "mysql", "macos", "ios")
)


def is_generic(word: str) -> bool:
    """Return whether a word, in any regular form, could appear in a prompt about anything."""
    if word in STOP or (word.isascii() and (len(word) < 2 or (word.isdigit() and len(word) < 3))):
        return True
    return not _GENERIC.isdisjoint(base_forms(word))


def is_common(word: str) -> bool:
    """Return whether a word, in any regular form, appears in most software projects."""
    return not _COMMON.isdisjoint(base_forms(word))


def is_household_name(parts: list[str]) -> bool:
    """Return whether a name, such as `GitHub` or `ValueError`, appears in code of every kind."""
    builtin_error = len(parts) == 2 and parts[1] in ("error", "exception")
    return builtin_error or "".join(parts) in _PRODUCT_NAMES


def base_forms(word: str) -> set[str]:
    """Return the word's possible stems, with each regular ending removed."""
    stems = {word.removesuffix(ending) for ending in _ENDINGS}
    if word.endswith(("ing", "ed")):
        stem = word.removesuffix("ing").removesuffix("ed")
        stems |= {stem + "e", stem[:-1] if stem[-2:-1] == stem[-1:] else stem}
    return stems | {word[:-3] + "y"} if word.endswith(("ies", "ied")) else stems
