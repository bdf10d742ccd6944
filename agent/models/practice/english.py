"""The little English that the practice model knows. A clause must match a whole pattern."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from ...text.keywords import keywords, straighten
from ...text.sentences import is_question, sentences

MAX_CLAUSE_LENGTH = 300
any_case = partial(re.compile, flags=re.IGNORECASE)

_OPENING = any_case(
    r"(?:(?:hi|hello|hey|please|actually|by the way|oh|also|so|well|ok|okay|thanks|sorry)\b[\s,!]*"
    r"|(?:no|yes)[,!]\s*)*"
)
_CLOSING = any_case(r"(?:,? (?:please|btw|by the way|thanks|too|now))?[.!? ]*\Z")
_NEXT = r"(?:i|my|what|where|who|which|how|call me|forget|remember|(?:the )?weather)\b"
_JOINT = any_case(
    rf"(?:[,;]? (?:and|but|so)(?: also)?|[,;]) (?={_NEXT})| and (?=[\d(.]+ ?[-+*/^x×÷−])"
)
_ASKS = any_case(r"(?:what|where|who|which|when|why|how|do|does|am|is|are|can|tell me)\b")
_ADDS = any_case(r"\b(?:too|also|as well)\b")
_NOT = any_case(r"\b(?:not|never|cannot)\b|n't")
_REMEMBER = any_case(
    r"(?:(?:can|could|will) you (?:please )?)?remember(?: that |: | (?=i |to |my .+ (?:is|are) ))"
    r"(\S+ .+)"
)
_NOT_ONES_OWN = any_case(
    r"\b(?:role.?play|pretend|imagine|let's (?:say|play)|in (?:this|the|my) (?:game|story|novel)"
    r"|kidding|proofread|translate|rewrite|rephrase|summari[sz]e|if i (?:was|were))\b"
    r"|(?:^|[.!] )suppose\b"
    r"|(?<!remember)(?::\s*|\s[\"'])[\"']?(?:i|my)\b"
)
_PASSING = any_case(r"\b(?:today|tonight|right now|at the moment|a (?:bit|little)|if|maybe)\b")

_WORD = r"(?-i:[^\W\d_a-z](?![A-Z]{3}))[\w-]*"  # capitalised, but not shouted
_NAME = rf"{_WORD}(?:'\w{{2,}})?(?: {_WORD}){{0,2}}"
_PEOPLES = (
    r"(?:\w{2,}(?:ish|ese|ican|ist)|dutch|french|german|greek|swiss|italian|indian|russian|canadian"
    r"|australian|brazilian|nigerian|christian|catholic|muslim|hindu|sikh)\b"
)
_NO_NAME = (
    r"(?!(?:later|back|maybe|soon|tomorrow|again|\w+day|ok|so|sorry|fine|good|here|done|tired|happy"
    r"|vegan|vegetarian|\w+-free)\b)"
)
_OPINION = r"(?!(?:not|an?|wrong|weak|bad|good|long|short|secret|\w+ing)\b)"
_COLOUR = "red|orange|yellow|green|blue|purple|pink|brown|black|white|gr[ae]y|silver"
_I_AM, _MY = r"(?:i'?m|i am)", r"my (?P<thing>[\w' -]{1,60}?)"
_VAGUE = r"(?!(?:it|that|this|these|those|you|your|what|how|to|the)\b)"
_ROLE = r"(?!.*\b(?:mess|idiot|fool|fan|wreck|genius|beginner|bot)\b)\w+(?: \w+)?"
_COUNT = r"(?:an?|\d+|two|three|four)"
_KEPT = r"(?:dog|cat|horse|rabbit|son|daughter|child|kid|brother|sister|car|bike|bicycle)(?:s|ren)?"

# Each has a pattern, a kind of fact that a person has only one of (such as "home"), and words that
# ask for it. A kind that ends in "!" replaces an earlier statement of that kind.
_LASTING = [
    (rf"my name(?: is|'s) {_NAME}", "name!", "name call"),
    (rf"(?-i:my name is|call me) {_NO_NAME}\w+", "name", "name call"),
    (rf"(?:(?:you can )?call me|{_I_AM} called) {_NO_NAME}{_NAME}", "name", "name call"),
    (rf"{_I_AM} (?!{_PEOPLES}){_NO_NAME}{_NAME}", "name", "name call"),
    (rf"i (?:now )?live in {_NAME}", "home!", "live home city town"),
    (rf"i (?:have |just )?moved to {_NAME}(?: last \w+)?", "home!", "live home city town"),
    (rf"my (?:home|city|town) is {_NAME}", "home", "live home city town"),
    (rf"{_I_AM} \d\d?(?: years old)?", "age!", "age old"),
    (rf"my (?P<thing>favou?rite \w+|codeword|password) is {_OPINION}\w+", "{thing}!", ""),
    (rf"my (?P<thing>favou?rite \w+|birthday) is {_OPINION}.+", "", ""),
    (r"my (?P<thing>(?:\w+ )?(?:code|number|pin|email)) is \S*[\d@]\S*", "{thing}!", ""),
    (rf"{_MY}(?:'s name is| is called| is named) {_NAME}", "", "name call"),
    (rf"{_MY} is \w+ years old", "", "age old"),
    (rf"{_MY} (?:is|are) (?:{_COLOUR})", "", "colour color"),
    (rf"{_MY} (?:is|lives? in|works? at) {_NAME}", "", ""),
    (rf"{_MY} works as an? .+", "", "job"),
    (rf"i work (?:as|at|for|in|on) {_VAGUE}.+", "", "job"),
    (rf"{_I_AM} (?:an? )?(?:vegan|vegetarian|diabetic|pregnant|married|single|retired)", "", ""),
    (rf"{_I_AM} an? {_ROLE}", "", "job work"),
    (rf"{_I_AM} (?:{_PEOPLES}|from (?:the )?{_NAME})", "", "origin"),
    (rf"{_I_AM} allergic to .+", "", "allergy"),
    (rf"i have {_COUNT} (?P<thing>\w+) (?:called|named) .+", "", "name call"),
    (rf"i have {_COUNT} (?P<thing>{_KEPT})", "", ""),
    (rf"i (?:live in|like|love|hate|prefer|own|study|speak) {_VAGUE}.+", "", ""),
    (r"i (?:play|keep(?! \w+ing)) (?:the )?\w+", "", ""),
    (r"i (?:cannot|can't|do not|don't|never) (?:eat|drink|drive)\b.*", "", ""),
]
# True for the moment, perhaps. It can answer from these, and saves none.
_OTHER = any_case(rf"{_MY} (?:is|are) .+")
_PATTERNS = [(any_case(pattern), one, words) for pattern, one, words in _LASTING]
_YOU = {"i": "you", "i'm": "you're", "my": "your", "me": "you", "am": "are", "mine": "yours"}


@dataclass(frozen=True)
class Clause:
    text: str
    asks: bool
    adds: bool = False  # it says "too" or "also"


@dataclass(frozen=True)
class Statement:
    text: str
    is_lasting: bool
    only_one: str = ""  # such as "home"
    corrects: bool = False  # an earlier statement of that kind
    thing: str = ""  # what it is about, if not the speaker
    also: str = ""

    def answers(self, question: str) -> bool:
        """A dog's name does not answer "What is my name?"."""
        question = re.sub(r"(?i)\bfrom$", "origin", question)
        wanted = {*keywords(question)} - {*keywords("remember say said told")}
        if not wanted or (_NOT.search(question) and not _NOT.search(self.text)):
            return False
        thing = re.sub(r" (?:for|of) .*", "", self.thing)
        owner_and_noun = keywords(" ".join([*re.findall(r"(\w+)'s", thing), *thing.split()[-1:]]))
        return {*owner_and_noun} <= wanted <= {*keywords(f"{self.text} {self.also}")}

    @property
    def as_you(self) -> str:
        text = re.sub(r"(?i)^(?:you can )?call me", "you go by", self.text.rstrip("."))
        return re.sub(r"[\w']+", lambda word: _YOU.get(word[0].lower(), word[0]), text)


def clauses(text: str, is_known: Callable[[Clause], object]) -> list[Clause]:
    """A sentence is split only after a clause that is known: "Tomorrow, …" and "She said, …"
    change what follows them."""
    found = []
    for sentence in sentences(text):
        rest = straighten(sentence)
        if len(rest) <= MAX_CLAUSE_LENGTH * 4:
            rest = _OPENING.sub("", rest, 1) or rest
            while (joint := _JOINT.search(rest)) and is_known(
                first := _clause(rest[: joint.start()])
            ):
                if _REMEMBER.match(first.text) and not _ASKS.match(rest[joint.end() :]):
                    break
                found.append(first)
                rest = rest[joint.end() :]
        found.append(_clause(rest))
    return found


def _clause(text: str) -> Clause:
    """Without "hello", "please" and the like, unless that is all."""
    if len(text) > MAX_CLAUSE_LENGTH:
        return Clause(text, is_question(text))
    core = _CLOSING.sub("", _OPENING.sub("", text, 1), 1) or text.rstrip(".!, ")
    return Clause(core, bool(_ASKS.match(core)) or is_question(text), bool(_ADDS.search(text)))


def statement_in(clause: Clause) -> Statement | None:
    if len(clause.text) > MAX_CLAUSE_LENGTH:
        return None
    if told := _REMEMBER.fullmatch(clause.text):
        if clause.asks and " that " not in clause.text:  # "Can you remember my name?"
            return None
        plain = statement_in(Clause(told[1], asks=False)) or Statement(told[1], True)
        return replace(plain, is_lasting=True)
    if clause.asks:
        return None
    for pattern, one, also in _PATTERNS:
        if found := pattern.fullmatch(clause.text):
            thing = (found.groupdict().get("thing") or "").lower()
            is_lasting = not _PASSING.search(clause.text)
            kind = "" if clause.adds else one.format(thing=thing)
            return Statement(clause.text, is_lasting, kind.rstrip("!"), "!" in kind, thing, also)
    found = _OTHER.fullmatch(clause.text)
    return Statement(clause.text, False, thing=found["thing"]) if found else None


def stating(text: str) -> list[Clause]:
    return clauses(text, lambda clause: clause.asks or statement_in(clause))


def statements(text: str) -> list[Statement]:
    return [] if is_not_ones_own(text) else [*filter(None, map(statement_in, stating(text)))]


def is_not_ones_own(text: str) -> bool:
    """A game, or a text to work on, in which "I" may be anybody."""
    return bool(_NOT_ONES_OWN.search(straighten(text)))
