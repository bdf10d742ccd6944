"""Every table of docs/benchmarks.md that needs no real model.

python -m benchmarks
"""

from . import chat_page, classroom, features

chat_page.main()
for table in (features, classroom):
    print()
    table.main()
