"""The file of a long thread, made without playing it."""

import json


def turns_without_a_summary(turns, first_reply=1):
    steps = []
    for number in range(turns * 2):
        role, node = [("user", "__start__"), ("assistant", "agent")][number % 2]
        message = {
            "id": f"m{number}",
            "role": role,
            "text": "x" * (first_reply if number == 1 else 1),
        }
        parent = str(number - 1) if number else None
        steps.append({"id": str(number), "parent": parent, "node": node, "write": [message]})
    head = {"thread_id": "long", "head": steps[-1]["id"], "checkpoints": steps}
    return json.dumps({"format": "threadglass-thread", "version": 1} | head).encode()
