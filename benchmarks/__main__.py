"""Every table of docs/benchmarks.md that needs no real model.

python -m benchmarks
"""

from . import chat_page, classroom, features, waits

chat_page.main()
for table in (features, classroom, waits):
    print()
    table.main()
