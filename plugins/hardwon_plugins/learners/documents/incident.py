"""The headings and words that identify an incident report and its parts."""

import re

from hardwon_plugins.learners.documents.sections import Vocabulary

# English first, then the commonest headings in Chinese, Japanese and some European languages.
PARTS = Vocabulary(
    {
        "aside": "(?:what|things that) (?:went|worked) (?:well|right)|where we (?:got|were) lucky"
        "|appendi(?:x|ces)|references?|glossary|(?:table of )?contents|authors?|participants"
        "|responders|review checklist|messaging|communications?|acknowledge?ments|sign-?off"
        "|related (?:links|incidents|issues|documents)|links|time to \\w+|status$"
        "|(?:ruled out|false leads?|red herrings?|misleading)",
        "timeline": "(?:\\w+ )?time ?line|chronolog\\w+|sequence of events|时间线|時系列"
        "|タイムライン|zeitlicher ablauf|línea de tiempo|хронология"
        "|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\\w* \\d\\d?$",
        "cause": "(?:\\w+ )?root[ -]causes?|(?:\\w+ )?causes?(?: analysis)?$|rca$|(?:5|five) whys"
        "|why(?:$| (?:did )?(?:it|this) (?:happen|fail|br[eo]a?k)\\w*)|what caused|diagnosis"
        "|根因|根本原因|(?:故障|问题|事故)?原因|ursachen?|causas?|cause racine|причин\\w+|원인",
        "factor": "contributing (?:factors?|causes)|trigger|fault$|(?:technical )?analysis"
        "|findings",
        "flaw": "what (?:went (?:wrong|poorly|badly)|didn't go|did not go|could have gone)",
        "lesson": "(?:key )?(?:lessons?|learnings?|take-?aways?)|what (?:did |have )?we learn\\w*"
        "|rules?$|invariants?|guardrails?|moral|conclusions?|going forward|next time"
        "|(?:后续与|经验)?教训|经验|教訓|学び|lecciones|leçons|erkenntnisse|выводы|уроки",
        "action": "(?:\\w+ )?action (?:items?|points?|plan)|actions?$|follow[ -]?ups?|next steps"
        "|to[ -]?dos?$|corrective|prevent(?:ion|ive|ative|ing)|recommendations?|future work"
        "|(?:short|long|medium)[ -]term|improvements?|tasks"
        "|how (?:to|do we|we will) (?:prevent|avoid)"
        "|what we(?:'re| are| will) (?:do|chang)\\w*"
        "|改进|后续|预防|待办|再発防止|maßnahmen|acciones",
        "check": "verif(?:y|ication)|checks?$|(?:regression )?tests?$|how to (?:verify|test|check)"
        "|validation$|验证|検証",
        "fix": "(?:\\w+ )?(?:resolution|remediations?|mitigations?|fix(?:es)?|solution)"
        "(?:$| (?:and|&|applied|implemented|steps))|recovery$|workaround|what we (?:changed|did)"
        "|how (?:(?:did )?we|it was|was it) (?:fix|resolv|solv)\\w*"
        "|修复|解决|対応|lösung|solución|решение",
        "summary": "(?:\\w+ )?summary|overview|tl;? ?dr|what (?:happened|broke)|(?:\\w+ )?symptoms?"
        "|(?:the )?(?:problem|issue|incident|bug|description)"
        "(?: description| statement| identified| found)?$"
        "|症状|(?:故障|问题)?(?:现象|描述)|概述|摘要|概要|zusammenfassung|resumen|résumé|описание",
        "impact": "(?:\\w+ )?impact|影响|影響|auswirkung\\w*|impacto",
    }
)

NAME = re.compile(
    r"(?i)post[ _-]?mortem|incident|outage|\brca\b|root[ _-]cause|\bsev[ -]?\d|复盘|故障|事故|障害"
)
"""Words in the title or path of an incident report."""

FAILURE = re.compile(
    r"(?i)\b(?:outage|incident|downtime|(?:went|was|were|took \w+|brought \w+) down|broke"
    r"|fail(?:s|ed|ures?)"
    r"|crashed|crash-?loop\w*|timed out|hung|stalled|deadlocked|leaked|corrupted|lost|wiped|paged"
    r"|(?:double|over)[ -]?(?:charged|billed)|(?:charged|billed|paid|sent|ran) (?:\w+ ){0,2}twice"
    r"|ran out|filled up|oom\w*|expired|locked (?:out|up|the)|logged out|could ?n[o'’]t|were unable"
    r"|(?:was|were) (?:un\w+able|broken|failing|dropped|deleted|exposed)|stopped \w+ing|blew up"
    r"|(?:returned|returning|threw|throwing|got|saw|served) (?:an? |HTTP )?(?:[45]\d\d|errors?)\w*"
    r"|regressed|fell over|bit us|(?<=\w )once (?:got|had|made|\w+ed)"
    r"|(?:a|the|this) bug (?:in|that|where|was|caused|made))\b|^bug\b|故障|事故|宕机|崩溃|失败|障害"
)
CAUSE = re.compile(
    r"(?i)\b(?:because|caused|cause (?:was|is)|(?:is|was) (?:\w+ )?the (?:root )?cause|due to"
    r"|turn(?:s|ed) out|culprit|forgot"
    r"|the (?:problem|bug|issue|reason) was|triggered by|resulted from|traced (?:\w+ )?to|led to)\b"
    r"|因为|由于|导致|原因"
)
FIX = re.compile(
    r"(?i)\b(?:fixed|fix (?:was|is)|rolled back|reverted|(?:re)?solved (?:it |this )?by|we now"
    r"|patched|worked|to address)\b|修复|回滚"
)
RULE = re.compile(
    r"(?i)\b(?:must|(?<!this )should(?!n?'?t? have)|from now on|going forward"
    r"|next time|lesson)\b"
    r"|(?:^|[,:;] |\bso )(?:please )?(?:never|always|do not|don['’]t|make sure|remember)\b"
    r"(?! (?:\w\w+[^e\W]ed|ran|got|came|went|had|was|were|saw|sent|took|made)\b)"
    r"|必须|禁止|不要|务必|以后"
)
WHEN = re.compile(
    r"(?i)\b(?:yesterday|today|this morning|overnight|last (?:night|week|month)|prod(?:uction)?"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|for (?:about |~)?\w+ ?(?:min|minutes|hours?|days))\b"
    r"|昨天|线上|分钟"
)
DEFECT = re.compile(
    r"(?i)\b(?:bug|regression|defect|race condition|off[ -]by[ -]one|null pointer|typo in the code"
    r"|unhandled|uncaught|traceback|\w+(?-i:Error|Exception))\b|缺陷"
)
FOLLOW_UP = re.compile(
    r"(?i)^(?:add|write)\b.{0,30}\b(?:test|alert)|\bwe(?:['’]ll| will) (?:add|write|set up)\b"
)
_NEGATED = re.compile(r"(?i)\b(?:no|nothing|not an?|without)(?: (?!and |but )[\w-]+){1,4}")
SEVERE = re.compile(
    r"(?i)\b(?:outage|data loss|breach|vulnerabilit\w+|(?:went|was|were) down)\b|宕机|数据丢失"
)


def confirms(words: re.Pattern[str], text: str) -> bool:
    """Return whether the text has the words outside a negation such as "no data was lost"."""
    return bool(words.search(_NEGATED.sub("", text)))
