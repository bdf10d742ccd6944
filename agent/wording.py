"""The fixed words around what is sent to a model. The practice model looks for them too."""

MEMORIES_OPEN, MEMORIES_CLOSE = "<memories>\n", "\n</memories>\n\n"
SUMMARY_HEADING = "\n\nSummary of the earlier conversation:\n"
BLANKED = "[no longer available]"

SUMMARISE = (
    "You keep the running summary of a conversation. Rewrite the summary so far to take in the "
    "new messages. Keep names, numbers, decisions, open questions and all that the user said "
    "about themselves. Use at most 200 words, and reply with the summary alone."
)

EXTRACT = (
    "Pause the conversation. From the user's message below, list the lasting facts that the user "
    "states about themselves: name, home, work, family, pets, health, tastes, standing wishes. "
    "Leave out questions, requests, moods, hypotheticals, and facts about other people or the "
    "world. Most messages have none: then give an empty list.\n"
    "For each, `quote` is the exact words of the message, `fact` is one short sentence in the "
    "first person and the same language, and `replaces` is the known fact "
    'that it makes untrue, or "".\n'
    "Reply in JSON.\n"
)
KNOWN_HEADING, MESSAGE_HEADING = "\nKnown facts:\n", "\nThe user's message:\n"
