from threadglass.agent.exercises import leaks

LESSON = "finding-a-leak"
HINTS = [
    "Open it in the chat, tell it something, and look at the namespace on the Memory page.",
    "A default hides a mistake: if the key is never there, everyone is the same user.",
    "Read the user from `runtime.context.user_id`, which fails loudly if there is none.",
]
CHECKS = [leaks.still_remembers, leaks.keeps_users_apart, leaks.passes_the_isolation_check]
