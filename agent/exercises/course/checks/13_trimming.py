from typing import Any

from langchain_core.messages.utils import count_tokens_approximately

from threadglass import Trial

LESSON = "summaries"
HINTS = [
    "`trim_messages(prompt, max_tokens=BUDGET, token_counter=count_tokens_approximately)` returns "
    "a new list. Send that, and return only the reply.",
    'It keeps the newest by default (`strategy="last"`), so the system message is the first to go.',
    'Add `include_system=True` and `start_on="human"`.',
]
BUDGET, TURNS = 150, 16


def chat(trial: Trial) -> list[Any]:
    """Long messages, then short ones, so that no fixed number of them is right."""
    lengths = [trial.random.randint(14, 26) for _ in range(TURNS // 2)] + [1] * (TURNS // 2)
    return [trial.say(" ".join(trial.word() for _ in range(n))) for n in lengths][-1]


def check_fits(trial: Trial) -> None:
    """Every prompt fits the budget, and uses it."""
    messages = chat(trial)
    sizes = [*map(count_tokens_approximately, trial.prompts)]
    assert sizes, "The model was never called."
    assert max(sizes) <= BUDGET, f"One prompt had {max(sizes)} tokens, and {BUDGET} are allowed."
    assert messages[-2].text in trial.prompt, "The newest message was cut. Keep the last ones."
    assert sizes[-1] > BUDGET - 40, (
        f"The last prompt had {sizes[-1]} tokens, so more would have fitted. Count tokens."
    )


def check_shape(trial: Trial) -> None:
    """It starts with the system message, and then one of the user's."""
    chat(trial)
    for kinds in ([message.type for message in prompt] for prompt in trial.prompts):
        assert kinds[:1] == ["system"], "The system message was trimmed away, being the oldest."
        assert kinds[1:2] == ["human"], (
            "A prompt began with a reply whose question was cut. Many models refuse that."
        )


def check_state(trial: Trial) -> None:
    """The thread keeps every message."""
    count = len(chat(trial))
    assert count == 2 * TURNS, (
        f"It has {count} messages after {TURNS} turns. Trim the prompt, and leave the state alone."
    )
