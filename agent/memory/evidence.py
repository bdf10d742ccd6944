"""Whether the user really said it. Small models report whatever is in front of them, so each
fact is held against the user's words here, in code. The patterns know English.
"""

import re
import unicodedata

from ..words import any_case, keywords

_SENTENCE_END = any_case(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_CLAUSE_END = any_case(
    r"[,;]? (?:and|but|so|since|because) (?=(?:i|my|we|our|wh\w+|how|can|tell)\b)"
)
_OPENING = any_case(
    r"^(?:(?:hi|hello|hey|no|yes|well|actually|oh|please|also|by the way)\b[\s,!]*)+"
)
_REMEMBER = any_case(
    r"^(?:(?:can|could|will|would) you (?:please )?)?(?:remember|note)"
    r"(?! what\b| (?:where|who|which|when|why|how)\b.*\?$)"  # "Remember where I parked?" asks
    r"(?: that|:)? "
)
_ASKING = any_case(
    r"(?:^|, )(?:what|where|who|which|when|why|how|do|does|did|is|can|should|am i)\b(?! not)"
)
_SUPPOSING = any_case(
    r"\b(?:if (?:i|my|we)|imagine|suppose|pretend|i wish|let's say|maybe one day)\b"
)
_NOT_A_CLAIM = any_case(r"(?:forget|translate)\b|(?:remember|note) what\b[^:,]*$")
_NOT = any_case(r"\b(?:not|no|never)\b|n't\b")
_SOMEONE = any_case(
    r"\b(?:my|our|user's) (?:(\w+)'s|(sister|brother|mother|father|mum|mom|dad|wife|husband|partner"
    r"|son|daughter|aunt|uncle|friend|boss|colleague|neighbou?r|dog|cat)\b)"
)
_I = any_case(r"\b(?:i|my|me|we|our)\b")
_I_ABROAD = any_case(
    r"\b(?:ich|meine?|je|mon|yo|soy|mi|io|sono|eu|meu|ik|jag|я|меня|мой)\b|\bj'|[我私僕]"
)
_ABOUT_THE_WORLD = any_case(r"\b(?:the|an?|he|she|it|they|that|this|is|are|was|were)\b")
_STANDING_WISH = any_case(r"\b(?:remember|always|never|from now on)\b")
_REPORTED = any_case(r"\b(?:he|she|they|the \w+) (?:says|said|writes|wrote)\b")
_HOME = re.compile(r"\b(?:[Ll]ives? in|[Mm]oved to) [A-Z]")
_ONE_OF_A_KIND = any_case(r"\b(?:my|user's) (name|age|birthday|address|email|favou?rite \w+) is\b")


def straighten(text: str) -> str:
    """Models change quotes and spacing when they copy."""
    text = unicodedata.normalize("NFC", text).translate(str.maketrans("‘’“”", "''\"\""))
    return " ".join(text.split())


def claims_in(message: str) -> list[str]:
    """The parts of a message that state something.

    "I am vegan, so what can I cook?" claims "I am vegan". "If I were a pilot…" claims nothing.
    """
    claims = []
    for sentence in _SENTENCE_END.split(message):
        sentence = _OPENING.sub("", straighten(sentence))
        if _REMEMBER.match(sentence):
            sentence = _REMEMBER.sub("", sentence).rstrip("?")
        if _NOT_A_CLAIM.match(sentence):
            continue
        is_question = sentence.endswith(("?", "？"))
        clauses = _CLAUSE_END.split(_SUPPOSING.split(sentence)[0])
        if (
            is_question
            and not any(map(_ASKING.search, clauses))
            and not _SUPPOSING.search(sentence)
        ):
            # "Soy vegana, ¿qué ceno?" and "I live in Bern?": the last part is the question.
            clauses[-1] = re.sub(r"[,，]?[^,，]*$", "", clauses[-1])
        claims += [_ASKING.split(clause)[0] if is_question else clause for clause in clauses]
    return [claim for claim in (claim.strip(" .!?,。！") for claim in claims) if keywords(claim)]


def overlap(first: str, second: str) -> int:
    return len({*keywords(first)} & {*keywords(second)})


def closest(claims: list[str], words: str) -> str:
    """The claim that shares most with `words`; of equals, the latest. Empty if none shares any."""
    best = max(reversed(claims), key=lambda claim: overlap(claim, words), default="")
    return best if overlap(best, words) else ""


def about_whom(text: str) -> set[str]:
    """{"dog"} for "My dog's name is Rex". Empty for a fact about the user."""
    return {*keywords(" ".join(owner or kin for owner, kin in _SOMEONE.findall(straighten(text))))}


def is_first_person(claim: str) -> bool:
    return bool(_I.search(claim) or _I_ABROAD.search(claim))


def is_about_the_user(claim: str, message: str) -> bool:
    """ "I keep bees" and "Allergic to nuts" are. "Marie Curie was born in Warsaw" is not."""
    if _STANDING_WISH.search(message):
        return True
    return (
        not _REPORTED.search(claim)
        if is_first_person(claim)
        else not _ABOUT_THE_WORLD.search(claim)
    )


def one_of_a_kind(fact: str) -> str | None:
    """Search words for a thing that a person has only one of, such as a name or a home."""
    fact = straighten(fact)
    if about_whom(fact) or _NOT.search(fact):
        return None
    if _HOME.search(fact):
        return "live moved"
    return found[1].lower() if (found := _ONE_OF_A_KIND.search(fact)) else None


def may_be_translated(claim: str) -> bool:
    """Such a claim can share no word with a fact that is true to it."""
    return bool(_I_ABROAD.search(claim))


def is_faithful(fact: str, claim: str, message: str, elsewhere: str, replaces: str = "") -> bool:
    """Whether a model's wording can replace the user's. `elsewhere` is the rest of the chat."""
    said, words = {*keywords(message)}, {*keywords(fact)}
    names = " ".join(re.findall(r"(?<!^)\b[A-Z]\w+|\d+", fact))
    borrowed = words - said - {*keywords(replaces)}
    return (
        # "Two is a number", from "I have two daughters"
        len(borrowed) * 3 <= len(words)
        # "I live in Paris", from "I live in Bern"
        and {*keywords(names)} <= said
        # "I love my spy job", from "I love my job" after the model spoke of spies
        and not (borrowed and borrowed & {*keywords(elsewhere)})
        # "I live in Rome", from "My sister lives in Rome"
        and about_whom(claim) <= words
        # "I eat meat", from "I do not eat meat"
        and bool(_NOT.search(straighten(fact))) == bool(_NOT.search(claim))
    )
