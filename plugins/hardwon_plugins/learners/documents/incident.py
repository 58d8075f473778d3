"""The cues of an incident report: its headings, its wording, and what its lesson quotes."""

import re

from hardwon_plugins.learners.documents.assembly import Paragraph
from hardwon_plugins.learners.documents.prose import PAST

# English first, then the commonest headings in Chinese, Japanese and some European languages.
PARTS = {
    "aside": r"(?:what|things that) (?:went|worked) (?:well|right)|where we (?:got|were) lucky"
    r"|appendi(?:x|ces)|references?|glossary|(?:table of )?contents|authors?|participants"
    r"|responders|review checklist|messaging|communications?|acknowledge?ments|sign-?off"
    r"|related (?:links|incidents|issues|documents)|links|time to \w+|status$"
    r"|(?:ruled out|false leads?|red herrings?|misleading)|attendees|q ?& ?a|faq|logs$"
    r"|(?:chat|slack|irc)(?: logs?| history| transcript)?$|transcript|supporting information",
    "timeline": r"(?:\w+ )?time ?line|chronolog\w+|(?:sequence of|key) events|时间线|時系列"
    r"|タイムライン|zeitlicher ablauf|línea de tiempo|хронология"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w* \d\d?$",
    "cause": r"(?:\w+ ){0,3}root[ -]causes?|(?:\w+ )?causes?(?: analysis| of .*| \(.*)?$|rca$|why$"
    r"|(?:why|how) (?:did )?(?:it|this) (?:happen|fail|br[eo]a?k)\w*|what caused|diagnosis"
    r"|(?:5|five) whys|(?:technical|underlying) (?:problem|issue)$|根因|根本原因"
    r"|(?:故障|问题|事故)?原因|ursachen?|causas?|cause racine|причин\w+|원인",
    "factor": r"contributing (?:factors?|causes)|triggers?$|fault$",
    "analysis": r"(?:\w+ )?analysis|findings|investigation|(?:technical )?details|explanation",
    "flaw": r"what (?:went (?:wrong|poorly|badly)|didn't go|did not go|could have gone)",
    "lesson": r"(?:key |.* and )?(?:lessons?|learnings?|take-?aways?)"
    r"|what (?:did |have )?we learn\w*|rules?$|invariants?|guardrails?|moral"
    r"|(?:going|moving) forward|next time|(?:后续与|经验)?教训|经验|教訓|学び|lecciones|leçons"
    r"|erkenntnisse|выводы|уроки",
    "conclusion": r"conclusions?",
    "action": r"(?:\w+ )?action (?:items?|points?|plan)|(?!immediate)(?:\w+ )?actions?$"
    r"|follow[ -]?ups?|next steps|to[ -]?dos?$|corrective|prevent(?:ion|ive|ative|ing)"
    r"|recommendations?|future work|(?:short|long|medium)[ -]term|improvements?|tasks"
    r"|(?:how|what) (?:\S+ ){1,5}(?:prevent|avoid)\w*|what we(?:'re| are| will) (?:do|chang)\w*"
    r"|改进|后续|预防|待办|再発防止|maßnahmen|acciones",
    "check": r"verif(?:y|ication)|checks?$|(?:regression )?tests?$|how to (?:verify|test|check)"
    r"|validation$|验证|検証",
    "fix": r"(?:\w+ )?(?:(?:re)?solution|remediations?|mitigations?|fix(?:es)?)"
    r"(?:$| (?:and|&|applied|\w+ted|steps))"
    r"|recovery$|workaround|what we (?:changed|did)"
    r"|how (?:(?:did )?we|it was|was it) (?:fix|resolv|solv)\w*|immediate actions?|修复|解决|対応"
    r"|lösung|solución|решение",
    "summary": r"(?:\w+ )?(?:summary|overview|symptoms?)|tl;? ?dr|what (?:happened|broke)"
    r"|(?:problem|issue|incident|bug|description)(?: description| statement| identified| found)?$"
    r"|症状|(?:故障|问题)?(?:现象|描述)|概述|摘要|概要|zusammenfassung|resumen|résumé|описание",
    "impact": r"(?:\w+ )?impact|影响|影響|auswirkung\w*|impacto",
    "background": r"background|context|identified$|detection$",
}

# Words in the title or path of an incident report.
NAME = re.compile(
    r"(?i)post[ _-]?mortem|incident|outage|\brca\b|root[ _-]cause|\bsev[ -]?\d|复盘|故障|事故|障害"
)
FAILURE = re.compile(
    r"(?i)\b(?:outage|incident|downtime|(?:went|was|were|took \w+|brought \w+) down|broke"
    r"|fail(?:s|ed|ures?)|crashed|crash-?loop\w*|timed out|hung|stalled|deadlocked|leaked|corrupted"
    r"|(?:double|over)[ -]?(?:charged|billed)|(?:charged|billed|paid|sent|ran) (?:\w+ ){0,2}twice"
    r"|ran out|filled up|oom\w*|expired|locked (?:out|up|the)|logged out|could ?n[o'’]t|were unable"
    r"|(?:was|were) (?:un\w+able|broken|failing|dropped|deleted|exposed)|stopped \w+ing|blew up"
    r"|(?:returned|returning|threw|throwing|got|saw|served) (?:an? |HTTP )?(?:[45]\d\d|errors?)\w*"
    r"|lost|wiped|paged|regressed|fell over|bit us|(?<=\w )once (?:got|had|made|\w+ed)"
    r"|(?:a|the|this) bug (?:in|that|where|was|caused|made))\b|^bug\b|故障|事故|宕机|崩溃|失败|障害"
)
# The labels of sentences. The first match wins, so a guess is never taken for the cause.
CUES = {
    "guess": r"\b(?:suspect|hypothes|theor[yi]|ruled? out|red herring|unrelated|might have)"
    r"|\bwhether\b|\bcause\b.{0,40}\b(?:unknown|unclear|not (?:yet )?known)"
    r"|\b(?:we|initially|first) (?:thought|believed|assumed) |\bnot (?:caused|the (?:root )?cause)",
    "root": r"\b(?:root|underlying|ultimate|real) (?:cause|problem|issue)s?(?: of [^,.:]{1,60}?)?"
    r"(?: (?:is|was|were|turned out)(?! (?:\w+ )?(?:identified|found|fixed|determined|understood)"
    r"\b(?! as| to))\b|: )|(?:is|was) the root cause|根本原因|根因",
    "cause": r"\b(?:(?:was|were|is) (?:\w+ly )?(?:caused by|triggered by|the result of)"
    r"|(?:this|that|it) (?:was|is|happened|occurred) (?:because|due to|an? (?:\w+ )?side.effect)"
    r"|(?:cause|problem|bug|reason|culprit) (?:was|is)(?: that|:| an?| the)|turn(?:s|ed) out"
    r"|resulted from|(?:traced|narrow(?:ed)?|tracked) (?:\w+ ){0,3}to)\b|因为|由于|导致|原因",
    "fix": r"^fixed\b|\b(?:(?:fixed|(?:re)?solved|mitigated) (?:it |this |the \w+ )?by \w+ing"
    r"|fix (?:was|is) to|we (?:now|rolled back|reverted|patched|rebuilt|restored))\b|修复|回滚",
    "rule": r"\b(?:must|(?<!this )should(?!n?'?t? have)|from now on|going forward|next time|lesson"
    r"|in (?:the )?future|we need)\b|必须|禁止|不要|务必|以后"
    r"|(?:^|[,:;] |\bso )(?:please )?(?:never|always|do not|don['’]t|make sure|remember)\b"
    r"(?! (?:\w\w+[^e\W]ed|ran|got|came|went|had|was|were|saw|sent|took|made)\b)",
    "mistake": r"\b(?:accidental|mistaken|inadvertent|incorrect|wrong)ly\b|by (?:mistake|accident)"
    r"|\b(?:forgot|mistook|misconfigur\w+|took the [\w ]{3,30} for an?)\b",
    "reason": r"\b(?:because|due to|caus(?:ed|ing)|led to|result(?:ed|ing) in)\b",
    "failure": FAILURE.pattern.removeprefix("(?i)"),
    "story": PAST.pattern,
}
_CAUSAL = ("root", "cause", "mistake", "reason")
# Only what the document itself calls a cause, by a heading or in so many words, is labelled one.
_CAUSE = (
    "short cause",
    "summary: root cause",  # The authors' own digest of a long analysis.
    "cause",
    "lead impact conclusion analysis flaw factor lesson fix other: root",
    "lead impact conclusion: cause",
    "timeline: root",
    "analysis fix other: cause",
    "fix: mistake",
)
# A long section of lessons is an essay, and only its rules can be quoted apart from it.
_LESSON = (
    "short lesson: rule plain failure mistake reason cause root",
    "short lesson",
    "lesson: rule",
    "lead: rule",
)
_SUMMARY = ("summary", "lead", "impact", "other", "background", "analysis")
LAYOUT = (
    Paragraph("", 520, _SUMMARY, prefer=(*_CAUSAL, "failure")),
    Paragraph("Cause", 640, _CAUSE, prefer=_CAUSAL),
    Paragraph("Contributing factors", 480, ["factor"], unless=["Cause"]),
    Paragraph("Analysis", 480, ["analysis"], prefer=_CAUSAL, unless=["Cause"]),
    Paragraph("Lesson", 440, _LESSON, prefer=["rule"]),
    Paragraph("Conclusion", 440, ["conclusion"], ["rule", *_CAUSAL], unless=["Cause", "Lesson"]),
    Paragraph("Went wrong", 360, ["flaw"], unless=["Cause", "Lesson"]),
    Paragraph("Fix", 320, ["short fix", "fix summary lead impact: fix"], prefer=["fix"]),
)

WHEN = (
    r"\b(?:(?:yester|to|mon|tues|wednes|thurs|fri|satur|sun)day|this morning|overnight|last night"
    r"|last (?:week|month)|prod(?:uction)?|for (?:about |~)?\w+ ?(?:min(?:utes)?|hours?|days))\b"
    r"|昨天|线上|分钟"
)
DEFECT = re.compile(
    r"(?i)\b(?:bug|regression|defect|race condition|off[ -]by[ -]one|null pointer|typo in the code"
    r"|unhandled|uncaught|traceback|\w+(?-i:Error|Exception))\b|缺陷"
)
FOLLOW_UP = r"(?i)^(?:add|write)\b.{0,30}\b(?:test|alert)|\bwe(?:['’]ll| will) (?:add|write|set up)"
_NEGATED = re.compile(
    r"(?i)\b(?:no|nothing|not an?|without|avoided|averted)(?: (?!and |but )[\w-]+){1,4}"
    r"|\b(?:non[ -]?|(?:not|never|\w+n['’]t|(?:up|down)graded from) (?:\w+ly |very |considered )?)"
    r"(?:sev ?)?[\w-]+|[非不无][\u4e00-\u9fff]{1,2}"
)
SEVERE = r"\b(?:outage|data loss|breach|vulnerabilit|(?:went|was|were) down\b)|宕机|数据丢失"


def affirmed(text: str) -> str:
    """Return the text without its negations, such as "non-critical" and "no data was lost"."""
    return _NEGATED.sub("", text)
