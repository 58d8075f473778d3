"""Wording that suggests that a text gives a reason, or states a rule."""

import re

REASON = re.compile(
    r"(?i)\b(?:because|root cause|caused?|causes|causing|due to|otherwise|so that|as a result"
    r"|since (?:the|it|we|th\w+)|result(?:s|ed|ing) in|l(?:ea|e)d(?:s|ing)? to|turn(?:s|ed) out"
    r"|the (?:bug|cause|issue|problem|reason) (?:was|is)|which (?:made|makes|meant|means|broke))\b"
    r"|, so (?:a|an|the|it|we)\b|因为|导致|原因"
)
RULE = re.compile(
    r"(?i)\b(?:must|never|always|cannot|can't|requires?|needs? to|has to|have to|assum\w+"
    r"|guarantee\w*|not (?:safe|allowed)|callers?|rel(?:y|ies|ied) on|only (?:if|when|after)"
    r"|should(?:n't| not)|do(?:n't| not))\b|必须|禁止|不要"
)
