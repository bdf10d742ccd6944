"""Every table of docs/benchmarks.md that needs no real model.

python -m benchmarks PATH/TO/recipe_app.py
"""

import sys

from . import chat_page, classroom, features

chat_page.main(sys.argv[1])
for table in (features, classroom):
    print()
    table.main()
