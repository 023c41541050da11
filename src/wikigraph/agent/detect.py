"""Telling from English wording what a prompt asks for and what an answer holds. When in doubt, nothing."""

import re
from typing import Literal

_CODE = re.compile(r"(?ms)^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|`[^`\n]*`")
_LONGEST_READ = 20_000
_SHORTEST_DECISION, _SHORTEST_ANALYSIS = 40, 150  # In words.


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{each})" for each in patterns), re.IGNORECASE | re.MULTILINE)


_OPENING = (
    r"(?:^|[.!?:;,] )[ \t]{0,8}(?:(?:so|and|but|ok|okay|now|then|also|please|just|let's"
    r"|(?:can|could|would|will) you),? ){0,3}"
)
_SYNTHESIS = _any_of(
    rf"{_OPENING}why\b"
    r"(?! (?:don't|not just|did you|didn't you|are you|do you|would you|have you))(?: \S+){2}",
    r"\b(?:explain|understand|remind me|tell me|wonder(?:ing)?|know) why\b",
    rf"{_OPENING}(?:compare|contrast)\b",
    r"\bhow (?:do|does|did|would|is|are) [^.?!\n]{1,120}? "
    r"(?:compare|differ|relate[ds]?|connect(?:ed)? to|fit with)\b",
    r"\b(?:what(?:'s| is| are)|explain) the (?:\w+ )?(?:differences?|relationship|connection) between\b",
    rf"{_OPENING}should we\b"
    r"|\b(?:whether|if|(?:which|what)[^.?!\n]{0,40}) (?:should we|we should)\b",
    r"\b(?:what|which)(?:'s| is| are| would be) (?:the )?(?:best|better)\b",
    r"\btrade[- ]?offs?\b|\bpros and cons\b",
    r"\btell me (?:more )?about\b|\bwhat do we know about\b",
)
_THING = (
    r"(?:tests?|test_\w+|build|ci|job|pipeline|lint(?:er)?|script|code|function|method|command|query"
    r"|request|server|app|import|install|deploy(?:ment)?|compiler?|container|loop|variable"
    r"|regex|hook|button|endpoint)"
)
_FAULT = (
    r"(?:fail\w*|break\w*|broken?|crash\w*|hang\w*|throw\w*|rais\w+|return\w*|error\w*|tim\w+ out|flaky|stuck"
    r"|red|slow|undefined|null|empty)"
)
# What shows that someone is chasing a fault, whatever else the prompt says.
_EVIDENCE = re.compile(
    r"Traceback \(most|\b[A-Z]\w{1,40}(?:Error|Exception)\b|\.[a-z]{1,4}:\d+\b|\bexit code \d"
)
_DEBUGGING = _any_of(
    rf"\bwhy\b[^.?!\n]{{0,60}}\b{_THING}\b[^?!\n]{{0,60}}\b{_FAULT}\b",
    rf"\bwhy\b[^.?!\n]{{0,30}}\b(?:this|that|it|my|these)\b[^?!\n]{{0,40}}\b{_FAULT}\b",
    r"\bwhy (?:is|are|does|do|did) [^?!\n]{1,60}\b"
    r"(?:failing|crashing|hanging|erroring|throwing|undefined|null)\b",
    r"\bwhy\b[^?!\n]{0,60}(?:\bnot|n't)\b[^?!\n]{0,40}\b"
    r"(?:working|compil\w+|pass\w*|running|load\w*|render\w*)",
    r"\bwhy\b[^?!\n]{0,30}\b(?:this|that|it|my)\b[^?!\n]{0,30}\b(?:work|run|start|build)\b",
    r"\bwhy (?:am i|do i|are we) (?:get|see)\w*",
    r"\b(?:this|that|these|my) (?:\w+ )?(?:error|bug|exception|crash|failure|warning)s?\b",
    r"\b(?:build|compiler?|syntax|import|runtime|type|test|ci) (?:error|failure)s?\b",
    r"\b(?:stack ?trace|segfault|debug (?:this|it|the|why)|failing tests?|tests? (?:is |are )?fail\w*)\b",
)
# Chores that are worded as questions.
_CHORE = _any_of(
    r"\bshould we (?:now |just |also )?(?:commit|push|merge|rebase|(?:re-?)?run"
    r"|continue|proceed|stop|rename|retry)\b",
    r"\bcompare (?:the |these |those )?(?:two )?(?:files?|outputs?|diffs?|branches|strings|commits)\b",
    r"\bbest (?:variable |function )?name for\b",
)
_SAVE = _any_of(
    r"\b(?:save|record|capture|document|remember|note|file) (?:this|that|these|it)"
    r"(?: (?:decision|analysis|answer|finding|conclusion|insight|idea|discussion)s?\b"
    r"| (?:for later|for next time|down|away|as an? (?:decision|analysis|note|page))\b"
    r"|(?: please)? ?(?:[.!?:]|$))",
    r"\b(?:save|record|capture|document|file) (?:the|our) (?:decision|analysis|finding|conclusion)s?\b",
    r"\b(?:write|jot) (?:this|that|it) (?:down|up)\b|\bmake a note\b",
    rf"{_OPENING}remember that\b",
    r"\b(?:save|add|put|file|write|record|store|ingest)\b[^.?!\n]{0,80}\b"
    r"(?:to|in|into) (?:the|our|my) wiki\b",
)
_REFUSAL = re.compile(r"(?i)\b(?:don't|do not|never|no need to|do you|did you|can't|cannot) $")

_DECIDES = _any_of(
    r"\b(?:we|i)(?:'ve| have)? (?:decided|chose|settled on|opted)\b",
    r"^[#*_ -]{0,8}(?:decision|recommendation|verdict)\b[*_]{0,2}(?::|$)",
    r"\b(?:i|we)(?:'d| would)? recommend\b|\bmy recommendation\b|\bthe decision is\b",
    r"\b(?:we should|we will|we'll|let's|i'd|i would) (?:go with|adopt|choose|standardi[sz]e on)\b",
)
_ALTERNATIVES = _any_of(
    r"\b(?:instead of|rather than|alternatives?|options?|rejected|ruled out|versus|vs)\b",
    r"\b(?:chose|choose|recommend|with|on) [^.\n]{1,40} over\b",
)
_REASONS = _any_of(r"\b(?:because|since|therefore|rationale|the reason|which means|as a result)\b")
_WEIGHING = [
    _any_of(r"\btrade[- ]?offs?\b"),
    _any_of(r"\b(?:pros|cons|advantages?|disadvantages?|downsides?|drawbacks?|upsides?)\b"),
    _any_of(r"\b(?:on the other hand|whereas|(?:in|by) contrast|however)\b"),
    _any_of(r"\b(?:compared (?:to|with)|comparison|outweighs?)\b"),
    _any_of(r"\b(?:evidence|suggests|implies|implications?)\b"),
    _any_of(r"\b(?:conclusion|conclude|on balance|bottom line|takeaway|overall)\b"),
    _ALTERNATIVES,
]
_WORK_REPORT = _any_of(
    r"\bi(?:'ve| have)? (?:fixed|updated|added|implemented|refactored|renamed|removed|changed|committed)\b",
    r"\btests? (?:now |all |are )?pass",
    r"\A\W{0,4}(?:done|fixed)\b",
)


def _prose(text: str) -> str:
    """Code says nothing about intent. A word stands in for it, so that its sentence stays whole."""
    return _CODE.sub("X", text[:_LONGEST_READ]).replace("’", "'")


def is_debugging(prompt: str) -> bool:
    return bool(_EVIDENCE.search(prompt[:_LONGEST_READ]) or _DEBUGGING.search(_prose(prompt)))


def is_synthesis_question(prompt: str) -> bool:
    prose = _prose(prompt)
    is_command = prompt.lstrip().startswith("/")
    return bool(_SYNTHESIS.search(prose)) and not (is_command or _CHORE.search(prose) or is_debugging(prompt))


def asks_to_save(prompt: str) -> bool:
    prose = _prose(prompt)
    return any(
        not _REFUSAL.search(prose[max(0, found.start() - 20) : found.start()])
        for found in _SAVE.finditer(prose)
    )


def lasting_content(answer: str) -> Literal["analysis", "decision"] | None:
    """A decision needs a choice, an alternative and a reason. An analysis needs length and real weighing."""
    prose = _prose(answer)
    words = len(prose.split())
    if words < _SHORTEST_DECISION or _WORK_REPORT.search(prose) or not _REASONS.search(prose):
        return None
    if _DECIDES.search(prose) and _ALTERNATIVES.search(prose):
        return "decision"
    weighing = sum(bool(sign.search(prose)) for sign in _WEIGHING)
    return "analysis" if words >= _SHORTEST_ANALYSIS and weighing >= 3 else None
