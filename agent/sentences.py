"""Where a message's sentences end, going by punctuation alone.

Two sentences taken for one still say what the user meant, and half a sentence may not. So in
doubt, the sentence goes on.
"""

import re

_QUOTED = r'"[^"]{0,2000}"|“[^“”]{0,2000}”|„[^„“”]{0,2000}[“”]|«[^«»]{0,2000}»|「[^「」]{0,2000}」'
_SET_APART = rf"```.*?(?:```|\Z)|\([^()]{{0,500}}\)|{_QUOTED}"
_STOP = r"[.!?…؟।]++(?=\s)|[。！？]++|\n"
_MARK = re.compile(rf"{_SET_APART}|(?P<stop>(?:{_STOP})\s*)", re.DOTALL)
# An initial, or a word such as St., Mrs., U.S. or the 3. of a date.
_ABBREVIATION = re.compile(
    r"(?:(?<![\w'’])[^\W\d]|\b[B-DF-HJ-NP-TV-Z][b-df-hj-np-tv-xz]{1,3}|\b\w\.\w|\b\d\d?)\Z"
)


def sentences(text: str) -> list[str]:
    """Each is an unedited stretch of the text, and together they are all of it."""
    found, start, in_list = [], 0, False
    for mark in _MARK.finditer(text):
        if not (stop := mark["stop"]):
            continue
        before = text[max(start, mark.start() - 8) : mark.start()].rstrip()
        # The lines after a colon belong to it, up to an empty line.
        opens_list = stop.startswith("\n") and before.endswith((":", "："))
        in_list = opens_list or (in_list and stop.count("\n") < 2)
        if not in_list and _ends_sentence(before, stop, text[mark.end() : mark.end() + 1]):
            found.append(text[start : mark.end()])
            start = mark.end()
    return [sentence.strip() for sentence in (*found, text[start:]) if sentence.strip()]


def is_question(sentence: str) -> bool:
    return sentence.rstrip(" !！.*\"”'").endswith(("?", "？", "؟"))


def before_question(sentence: str) -> str:
    """Of "I'm vegan, so what can I cook?", that is "I'm vegan". Most questions have nothing."""
    return "".join(re.split(r"(, |; |: | [-–] |[，；、—])", sentence)[:-2])


def _ends_sentence(before: str, stop: str, after: str) -> bool:
    if stop.startswith("\n"):  # unless the line was only wrapped, or a list follows
        return not (before.endswith(",") or after.islower() or after in "-*•")
    if "\n" in stop or not stop.startswith((".", "…")):
        return True
    is_ellipsis = stop.startswith(("..", "…"))
    return not (is_ellipsis or after.islower() or after.isdigit() or _ABBREVIATION.search(before))
