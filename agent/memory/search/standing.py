"""Standing memories matter whatever the question: who someone is, their health, and so on.

The embedder judges, by how close a memory comes to an example. So it works the same for a memory
that was learned, typed or imported, and needs no chat model.
"""

import numpy as np

from ...models.embedders.base import Embedder, Scores
from ..memory import Memory
from .owner_index import OwnerIndex

TOPICS = {
    "who": ["My name is Sam", "Call me Alex", "I am 40 years old", "My pronouns are she/her"],
    "home": ["I live in Toronto", "I come from Kenya", "I have no car or driving licence"],
    "health": [
        "I have an allergy to shellfish",
        "I have diabetes and take medication",
        "I have chronic pain from an injury",
        "I am pregnant",
        "I have a disability",
        "I suffer from anxiety and a phobia",
    ],
    "diet": ["I am vegan", "I cannot eat gluten", "I only eat halal", "I am sober and never drink"],
    "family": [
        "I am married to my husband",
        "My wife is called Ana",
        "My son is four years old",
        "I have two daughters",
        "My mother lives with me",
        "I have a dog named Max",
    ],
    "work": ["I work as an accountant", "I am a nurse", "I am a student", "I program in Java"],
    "answers": [
        "I want brief, simple answers",
        "Always reply in Spanish",
        "Give measurements in imperial units",
        "My computer runs Linux",
    ],
}
# For an embedder that knows only English, or none at all. These are matched by keyword.
ELSEWHERE = [
    "me llamo, vivo, trabajo, alergia, alérgico, alérgica, vegetariano, hijo, hija, esposa, marido",
    "m'appelle, habite, travaille, allergie, allergique, végétarien, fils, fille, femme, mari",
    "heiße, wohne, arbeite, Allergie, allergisch, Vegetarier, Sohn, Tochter, Frau, Mann",
    "chamo, moro, trabalho, alergia, alérgico, alérgica, vegetariano, filho, filha, esposa, marido",
    "зовут, живу, работаю, аллергия, вегетарианец, сын, дочь, жена, муж",
    "我叫, 名字, 住在, 工作, 过敏, 吃素, 儿子, 女儿, 妻子, 丈夫",
]
EXAMPLES = [example for examples in TOPICS.values() for example in examples]
FLOOR = 0.25
DEPTH = 8  # memories for each example
CROWDING = 0.04  # so that a hundred facts about work leave room for the one about health


def standing(index: OwnerIndex, examples: Scores | None, embedder: Embedder) -> list[Memory]:
    """The likeliest first. `examples` are the vectors of `EXAMPLES`."""
    by_keyword = [index.keyword_scores(text)[0] for text in EXAMPLES]
    words = {word for line in ELSEWHERE for word in line.split(", ")}
    foreign = [np.minimum(index.keyword_scores(word)[0], 0.5) for word in sorted(words)]
    scores = np.stack(by_keyword)
    if examples is not None:
        cosine = examples @ index.matrix(examples.shape[1]).T
        meaning = (cosine - embedder.chance) / (1 - embedder.chance)
        scores = np.where(cosine != 0, meaning + scores / 4, scores)
    best: dict[int, float] = {}
    for row in (*scores, *foreign):
        near = np.flatnonzero(row >= FLOOR)
        for place, found in enumerate(near[np.argsort(-row[near], kind="stable")][:DEPTH].tolist()):
            best[found] = max(best.get(found, 0), row[found] - CROWDING * place)
    return [index.memories[found] for found in sorted(best, key=lambda found: -best[found])]
