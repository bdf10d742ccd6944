from threadglass import CodeStep, Lesson

LESSON = Lesson(
    title="Search by meaning",
    idea="An embedder turns a text into a list of numbers, so that texts with like meanings lie "
    "close together. A store can rank its items by that.",
    setup="""
        from langgraph.store.memory import InMemoryStore

        FACTS = [
            "I work as a nurse",
            "I am vegetarian",
            "I have a dog called Rex",
        ]

        def fill(store):
            for n, fact in enumerate(FACTS):
                store.put(("ann",), str(n), {"text": fact})
            return store
        """,
    steps=[
        CodeStep(
            question="The query has a word of one fact. What comes first?",
            code="""
                store = fill(InMemoryStore())
                found = store.search(("ann",), query="dog")
                print([item.score for item in found])
                found[0].value["text"] if found else "Nothing"
                """,
            choices=["I work as a nurse", "I am vegetarian", "I have a dog called Rex", "Nothing"],
            usual="I work as a nurse",
            why="A store with no index silently ignores the query. These are just its items, "
            "unranked and with no score.",
        ),
        CodeStep(
            question="Now it has an index. The query shares no keyword with any fact. What "
            "comes first?",
            code="""
                index = {"embed": embeddings, "dims": 384}
                index["fields"] = ["text"]
                store = fill(InMemoryStore(index=index))
                query = "What should I cook tonight?"
                found = store.search(("ann",), query=query)
                for item in found:
                    print(round(item.score, 2), item.value)
                found[0].value["text"] if found else "Nothing"
                """,
            choices=["I work as a nurse", "I am vegetarian", "I have a dog called Rex", "Nothing"],
            usual="I am vegetarian",
            why="Each item was embedded as it was saved. The vectors for cooking and for a diet "
            "are close.",
        ),
        CodeStep(
            question="No fact has anything to do with this query. How many are found?",
            code="""
                query = "What is the speed of light?"
                found = store.search(("ann",), query=query)
                for item in found:
                    print(round(item.score, 2), item.value)
                len(found)
                """,
            choices=["0", "1", "2", "3"],
            usual="3",
            why="Some item is always the nearest. A search ranks, and never rejects: to drop "
            "poor matches, compare each `score` with a floor of your own.",
        ),
    ],
)
