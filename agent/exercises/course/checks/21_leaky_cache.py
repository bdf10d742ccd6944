from threadglass.agent.exercises import leaks

LESSON = "finding-a-leak"
HINTS = [
    "Ask the very same question as two users, one after the other.",
    "A variable of the module is shared by every thread and every user of the process.",
    "With the user in its key, the cache would be private, but miss new facts. The simplest "
    "mend is to search each time.",
]
CHECKS = [leaks.still_remembers, leaks.keeps_users_apart, leaks.passes_the_isolation_check]
