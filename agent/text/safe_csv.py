"""CSV whose cells a spreadsheet shows as text, and never runs."""

import csv
import io
import re
from collections.abc import Iterable

# A spreadsheet runs a cell that starts like this. An apostrophe in front makes it text.
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")


def to_csv(rows: Iterable[Iterable[object]]) -> str:
    output = io.StringIO()
    output.write("\ufeff")  # without it, Excel misreads accents
    # All quoted, so that a spreadsheet that splits at semicolons finds no formula after one.
    writer = csv.writer(output, quoting=csv.QUOTE_ALL)
    for row in rows:
        writer.writerow(f"'{cell}" if _FORMULA.match(cell) else cell for cell in map(str, row))
    return output.getvalue()


def unguarded(cell: str) -> str:
    """A cell as it was before `to_csv` wrote it."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell
