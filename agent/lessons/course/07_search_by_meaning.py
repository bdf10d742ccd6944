from ...memory.search.owner_index import OwnerIndex
from ...memory.search.ranking import floor, rank
from ..lesson import Lesson, Step
from ..sandbox import Sandbox

FACTS = ("I am vegetarian", "I have a dog called Rex", "I work as a nurse")
CHOICES = (*FACTS, "Nothing")


def best_match(box: Sandbox, query: str) -> str:
    memories = box.user().memories
    for fact in FACTS:
        memories.add(fact)
    found = memories.search(query)
    box.note(f"Above the floor: {len(found)} of {len(FACTS)}")
    for memory in found:
        box.note(f"Score {memory.score:.2f}: {memory.text}")
    if problem := box.workspace.embedder.problem:
        box.note(f"There is no embedder here, so this search went by keywords alone. {problem}")
    return found[0].text if found else "Nothing"


LESSON = Lesson(
    "Search by meaning",
    "An embedder turns a text into a list of numbers, so that texts with like meanings lie close "
    "together. A chat relies on it once the memories no longer all fit in the prompt. The store "
    "here holds three facts.",
    [
        Step(
            "What does a search for “dogs” find first?",
            lambda box: best_match(box, "dogs"),
            FACTS[1],
            "Keywords are enough: “dogs” and “dog” have one stem.",
            [OwnerIndex.keyword_scores],
            CHOICES,
        ),
        Step(
            "And “What should I cook tonight?”, which shares no keyword with any of them?",
            lambda box: best_match(box, "What should I cook tonight?"),
            FACTS[0],
            "Only an embedder can make this link. Its vectors for cooking and for a diet are "
            "close.",
            [rank],
            CHOICES,
        ),
        Step(
            "And “What is the speed of light?”",
            lambda box: best_match(box, "What is the speed of light?"),
            "Nothing",
            "Some fact is always nearest. Without a floor, it would be called a match all the "
            "same.",
            [floor],
            CHOICES,
        ),
    ],
)
