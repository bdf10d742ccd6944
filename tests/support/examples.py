"""How many chats each property test that runs the real graph plays."""

import os

EXAMPLES = int(os.environ.get("EXAMPLES", "6"))
