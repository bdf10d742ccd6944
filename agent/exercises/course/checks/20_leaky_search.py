from threadglass.agent.exercises import leaks

LESSON = "finding-a-leak"
HINTS = [
    "Tell it something as `alice`. `bob` does not get it, but try a user called `al`.",
    "A search covers every namespace that starts with the tuple you give it.",
    "Do not fetch everything and then filter. Search the user's own namespace.",
]
CHECKS = [leaks.still_remembers, leaks.keeps_users_apart, leaks.passes_the_isolation_check]
