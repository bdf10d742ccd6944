"""All that a model is asked about a message. Each question is narrow, and comes with examples.

No answer is ever saved. Answers only choose among the user's own sentences and memories.
`memory score` measures a change here; docs/benchmarks.md has the figures.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Question:
    task: str
    form: str  # one case, with a {} for each text
    fields: Mapping[str, Sequence[str]]  # each field's choices; with none, it is free text
    examples: Sequence[tuple[str | list[str], ...]]  # the texts, then the fields' values


ASIDE = "Pause the chat"  # the chat so far comes before each question
MEMO, NONE = "memo", "none"
# Small models sort by topic far more steadily than they answer "Is this a fact?".
FACTS = (
    *("name", "home", "work", "family", "health", "diet"),
    *("likes", "dislikes", "preference", "belongings", "plans", MEMO),
)
NOT_ONES_OWN = ("editing", "fiction")  # in such a message, "I" may be anybody
_OTHER = ("question", "request", *NOT_ONES_OWN, "trivia", "feedback", "glitch", "chat")

KIND = Question(
    f"{ASIDE} and label messages, in JSON.\n"
    f"A lasting fact about the writer's real life gets its topic: {', '.join(FACTS)}.\n"
    f"Anything else gets one of: {', '.join(_OTHER)}. Any text to work on is editing.",
    "Label this message: {}",
    {"label": (*FACTS, *_OTHER)},
    [
        ("Write a song about the sea.", "request"),
        ("I adore jazz.", "likes"),
        ("Who painted the Mona Lisa?", "question"),
        ("I'm a bit confused by that.", "feedback"),
        ("Non mangio pesce.", "diet"),
        ("Correct the grammar: I has been a pilot for years.", "editing"),
        ("My aunt lives in Lima.", "family"),
        ("My browser just crashed again.", "glitch"),
        ("We have a pony.", "belongings"),
        ("Shorten this email: I work abroad. My son is ill.", "editing"),
        ("I'm asthmatic.", "health"),
        ("I feel a little sleepy today.", "chat"),
        ("Let's play a game. I am a wizard.", "fiction"),
        ("its Tom by the way", "name"),
        ("Mozart was born in Salzburg.", "trivia"),
        ("我住在成都。", "home"),
        ("Can you remember that my interview is on Friday?", MEMO),
        ("Always answer me in French.", "preference"),
        ("Forget that I own a boat.", "request"),
        ("I am a plumber.", "work"),
        ("If I had wings, I would see Peru.", "fiction"),
        ("I'll be right back.", "chat"),
    ],
)

CONTEXT = Question(
    f"{ASIDE}. Say in JSON whether the second text is clear by itself, or needs the first.",
    "First: {}\nSecond: {}",
    {"second": ("clear", "needs the first")},
    [
        ("How can I help you today?", "I keep bees.", "clear"),
        ("Do you play any instruments?", "Only the oboe.", "needs the first"),
        ("I am a baker.", "My aunt lives in Lima.", "clear"),
        ("We have a pony.", "She is nine.", "needs the first"),
        ("Is there anything else?", "I'm confused.", "clear"),
    ],
)

OUTDATED = Question(
    f"{ASIDE}. Say in JSON which of a person's notes their news may put out of date, or {NONE}.",
    "Notes: {}\nNews: {}",
    {"note": ()},
    [
        (["I play tennis", "I am a baker"], "I'm a plumber now.", "I am a baker"),
        (["I live in Lyon"], "My cousin keeps goats.", NONE),
        (["Abito a Roma", "Ho un gatto"], "Mi sono trasferita a Bari.", "Abito a Roma"),
    ],
)

# A replacement must pass both of the next two. Alone, each lets a small model lose true facts.
SUBJECTS = Question(
    f"{ASIDE}. One person said two things, in this order. Say in JSON what exactly each is about, "
    "and whether both can be true now or the second replaces the first.",
    "1. {}\n2. {}",
    {"first": (), "second": (), "verdict": ("both true", "replaced")},
    [
        ("I live in Lyon", "My cousin lives in Quito.", "my home", "my cousin's home", "both true"),
        ("I am a baker", "I retrained and I'm a plumber now.", "my job", "my job", "replaced"),
        ("I play tennis", "I play the flute.", "my tennis", "my flute playing", "both true"),
        ("I adore jazz", "Jazz bores me now.", "my view of jazz", "my view of jazz", "replaced"),
        ("My bike is red", "My bike is old.", "my bike's colour", "my bike's age", "both true"),
        ("Abito a Roma", "Mi sono trasferita a Bari.", "my home", "my home", "replaced"),
        ("I am a baker", "I was a waiter once.", "my job", "my past job", "both true"),
        ("I fear dogs", "I fear heights.", "my fear of dogs", "my fear of heights", "both true"),
        ("My room is 4", "My room is 9.", "my room", "my room", "replaced"),
        ("I'm Ed and I'm 50", "I turned 51.", "my name and age", "my age", "both true"),
    ],
)
JOINER = Question(
    f"{ASIDE}. Say in JSON which word joins the two sentences: also (both are true now) or "
    "instead (the first is no longer true).",
    "{} ... {}",
    {"word": ("also", "instead")},
    [
        ("I play tennis", "I play the flute.", "also"),
        ("I am a baker", "I retrained and I'm a plumber now.", "instead"),
        ("My bike is red", "My bike is heavy.", "also"),
        ("I adore jazz", "Jazz bores me these days.", "instead"),
        ("I have a niece", "I have a nephew.", "also"),
        ("I rent a flat", "My flat is tiny.", "also"),
        ("Abito a Roma", "Mi sono trasferita a Bari.", "instead"),
        ("My lucky number is 4", "My lucky number is 9.", "instead"),
        ("Je suis pilote", "Mon frère est boucher.", "also"),
        ("I see a coach", "I am a coach.", "also"),
    ],
)

MEANT = Question(
    f"{ASIDE}. Say in JSON which one of a person's notes is meant, or {NONE} if that is not plain.",
    "Notes: {}\nWanted: {}",
    {"meant": ()},
    [
        (["I play tennis", "I am a baker"], "my job", "I am a baker"),
        (["My aunt lives in Lima"], "where I live", NONE),
        (["Abito a Roma", "Ho un gatto"], "The user has a cat", "Ho un gatto"),
        (["My bike is red", "My bike is old"], "my bike", NONE),
    ],
)
