"""The little English that the practice model knows. What fits no pattern whole, it cannot read."""

import re
from dataclasses import dataclass

from ..sentences import is_question, sentences
from ..words import any_case, keywords, straighten

MAX_CLAUSE_LENGTH = 300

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
_REMEMBER = any_case(
    r"(?:(?:can|could|will) you (?:please )?)?remember(?: that|:)? "
    r"(?!(?:what|where|who|which|when|why|how|me|that|this|it)\b)(\S+ .+)"
)
_NOT_ONES_OWN = any_case(
    r"\b(?:role.?play|pretend|imagine|let's (?:say|play)|in (?:this|the|my) (?:game|story|novel)"
    r"|proofread|translate|rewrite|rephrase|summari[sz]e|if i (?:was|were))\b|(?:^|[.!] )suppose\b"
    r"|(?<!remember)(?::\s*|\s[\"'])[\"']?(?:i|my)\b"
)
_PASSING = any_case(r"\b(?:today|tonight|right now|at the moment|a (?:bit|little)|if|maybe)\b")

_NAME = r"(?-i:[^\W\d_a-z])[\w'-]*(?: (?-i:[^\W\d_a-z])[\w'-]*){0,2}"  # capitalised words
_PEOPLES = r"(?:\w{2,}(?:ish|ese)|\w{3,}(?:ian|ican)|dutch|french|german|greek|swiss|muslim|ok)\b"
_COLOUR = "red|orange|yellow|green|blue|purple|pink|brown|black|white|gr[ae]y|silver"
_I_AM, _MY = r"(?:i'?m|i am)", r"my (?P<thing>[\w' -]{1,60}?)"
_VAGUE = r"(?!(?:it|that|this|these|those|you|your|what|how|to|the)\b)"
_TALK = r"(?!.*\b(?:question|problem|idea|issue|error|request|doubt|task|feeling|cold)s?\b)"

# A pattern for a whole clause, what it gives a person only one of, and more words that ask for it.
_LASTING = [
    (rf"(?:my name(?: is|'s)|(?:you can )?call me|{_I_AM} called) {_NAME}", "name", "name call"),
    (r"(?-i:my name is|call me) (?!later|back|maybe|soon|tomorrow|again)\w+", "", "name call"),
    (rf"{_I_AM} (?!{_PEOPLES}){_NAME}", "name", "name call"),
    (
        rf"i(?: now)? (?:live in|(?:have |just )?moved to) {_NAME}(?: last \w+)?",
        "home",
        "live home",
    ),
    (rf"{_I_AM} \d\d?(?: years old)?", "age", "age old"),
    (r"my (?P<thing>favou?rite \w+|birthday|codeword|password) is (?!not )\w+", "{thing}", ""),
    (r"my (?P<thing>favou?rite \w+|birthday) is (?!not |an? ).+", "", ""),
    (rf"{_MY}(?:'s name is| is called| is named) {_NAME}", "", "name call"),
    (rf"{_MY} is \w+ years old", "", "age old"),
    (rf"{_MY} (?:is|are) (?:{_COLOUR})", "", "colour color"),
    (r"my (?P<thing>(?:\w+ )?(?:code|number|pin|email)) is \S*[\d@]\S*", "{thing}", ""),
    (rf"{_MY} (?:is|lives? in|works? at) {_NAME}", "", ""),
    (rf"{_MY} works as an? .+", "", "job"),
    (r"i work (?:as|at|for|in|on) " + _VAGUE + ".+", "", "job"),
    (rf"{_I_AM} an? {_TALK}\w+(?: \w+)?", "", "job work"),
    (rf"{_I_AM} (?:{_PEOPLES}|from {_NAME}|from the {_NAME}|allergic to .+)", "", ""),
    (rf"{_I_AM} (?:vegan|vegetarian|diabetic|pregnant|married|single|retired)", "", ""),
    (
        rf"i have {_TALK}(?:an?|\d+|two|three|four) (?P<thing>\w+)(?: (?:called|named) .+)?",
        "",
        "name",
    ),
    (
        rf"i (?:live in|like|love|hate|prefer|own|keep(?! \w+ing)|study|speak|play) {_VAGUE}.+",
        "",
        "",
    ),
    (r"i play the .+|i (?:cannot|can't|do not|don't|never) (?:eat|drink|drive)\b.*", "", ""),
]
# True for the moment, perhaps. It can answer from these, and saves none.
_OTHER = any_case(rf"{_MY} (?:is|are) .+")
_PATTERNS = [(any_case(pattern), one, words) for pattern, one, words in _LASTING]
_YOU = {"i": "you", "i'm": "you're", "my": "your", "me": "you", "am": "are", "mine": "yours"}


@dataclass(frozen=True)
class Clause:
    text: str
    asks: bool


@dataclass(frozen=True)
class Statement:
    text: str
    is_lasting: bool
    only_one: str = ""  # such as "home": a later statement of the same kind corrects this one
    thing: str = ""  # what it is about, if not the speaker
    also: str = ""

    def answers(self, wanted: set[str]) -> bool:
        """ "My dog's name is Rex" does not answer "What is my name?"."""
        thing = re.sub(r" (?:for|of) .*", "", self.thing)
        owner_and_noun = keywords(" ".join([*re.findall(r"(\w+)'s", thing), *thing.split()[-1:]]))
        return {*owner_and_noun} <= wanted <= {*keywords(f"{self.text} {self.also}")}

    @property
    def as_you(self) -> str:
        text = re.sub(r"(?i)^(?:you can )?call me", "you go by", self.text.rstrip("."))
        return re.sub(r"[\w']+", lambda word: _YOU.get(word[0].lower(), word[0]), text)


def clauses(text: str) -> list[Clause]:
    """Without "hello", "please" and the like. One that is nothing else stays as it is."""
    found = []
    for sentence in sentences(text):
        parts = _JOINT.split(straighten(sentence))
        for part in parts:
            is_short = len(part) <= MAX_CLAUSE_LENGTH
            core = _CLOSING.sub("", _OPENING.sub("", part, 1), 1) if is_short else part
            asks = bool(_ASKS.match(core)) or (part is parts[-1] and is_question(part))
            if core or len(parts) == 1:
                found.append(Clause(core or part.rstrip(".!, "), asks))
    return found


def statement_in(clause: Clause) -> Statement | None:
    if len(clause.text) > MAX_CLAUSE_LENGTH:
        return None
    if told := _REMEMBER.fullmatch(clause.text):
        if clause.asks and " that " not in clause.text:  # "Can you remember my name?"
            return None
        plain = statement_in(Clause(told[1], asks=False)) or Statement(told[1], True)
        return Statement(plain.text, True, plain.only_one, plain.thing, plain.also)
    if clause.asks:
        return None
    for pattern, one, also in _PATTERNS:
        if found := pattern.fullmatch(clause.text):
            thing = (found.groupdict().get("thing") or "").lower()
            is_lasting = not _PASSING.search(clause.text)
            return Statement(clause.text, is_lasting, one.format(thing=thing), thing, also)
    found = _OTHER.fullmatch(clause.text)
    return Statement(clause.text, False, thing=found["thing"]) if found else None


def statements(text: str) -> list[Statement]:
    return [] if is_not_ones_own(text) else [*filter(None, map(statement_in, clauses(text)))]


def is_not_ones_own(text: str) -> bool:
    """A game, or a text to work on, in which "I" may be anybody."""
    return bool(_NOT_ONES_OWN.search(straighten(text)))
