"""Where a message's sentences end, going by punctuation alone.

Two sentences taken for one still say what the user meant, and half a sentence may not. So in
doubt, the sentence goes on.
"""

import re

_QUOTED = r'"[^"]{0,2000}"|“[^“”]{0,2000}”|„[^„“”]{0,2000}[“”]|«[^«»]{0,2000}»|「[^「」]{0,2000}」'
_SINGLE_QUOTED = r"(?<!\S)['‘]\w(?:[^'‘’\n]|(?<=\w)['’](?=\w)){0,300}['’](?!\w)"
_SET_APART = rf"```.*?(?:```|\Z)|\([^()]{{0,500}}\)|{_QUOTED}|{_SINGLE_QUOTED}"
_STOP = r"(?<![.!?…؟।])[.!?…؟।]++(?=\s)|[。！？]++|\n"
_MARK = re.compile(rf"{_SET_APART}|(?P<stop>(?:{_STOP})\s*)", re.DOTALL)
# An initial, a word without vowels such as St. or Mrs., U.S., or a common title.
_ABBREVIATION = re.compile(
    r"(?:(?<![\w'’-])[^\W\d]|\b[b-df-hj-np-tv-xz]{2,4}|\b\w\.\w|\b(?:prof|sra|srta|dra|rev|capt"
    r"|mme|mlle|dott|sig|ave|inc|corp|dept|approx|ca|etc|incl|ул|им|проф))\Z",
    re.IGNORECASE,
)
_ORDINAL = re.compile(r"\b(?:[12]?\d|3[01])\. [^\W\d]{3}")  # am 3. Mai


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
        after = text[mark.end() : mark.end() + 3]
        # Someone who began this sentence in lower case will begin the next one so too.
        goes_on = after[:1].islower() and not (text[start].islower() and "." in stop)
        if not in_list and _ends_sentence(before, stop, after, goes_on=goes_on):
            found.append(text[start : mark.end()])
            start = mark.end()
    return [sentence.strip() for sentence in (*found, text[start:]) if sentence.strip()]


def is_question(sentence: str) -> bool:
    return sentence.rstrip(" !！.*\"”'").endswith(("?", "？", "؟"))


def before_question(sentence: str) -> str:
    """Of "I'm vegan, so what can I cook?", that is "I'm vegan". Most questions have nothing."""
    return "".join(re.split(r"(, |; |: | [-–] |[，；、—]|\. )", sentence)[:-2])


def is_surely_one(text: str) -> bool:
    return not re.search(r"[.!?…;]\s|[。！？；\n].", text.strip())


def _ends_sentence(before: str, stop: str, after: str, *, goes_on: bool) -> bool:
    if stop.startswith("\n"):  # unless the line was only wrapped, or a list follows
        return not (goes_on or before.endswith(",") or after.startswith(("-", "*", "•")))
    if "\n" in stop or not stop.startswith((".", "…")):
        return True
    is_ellipsis = stop.startswith(("..", "…"))
    is_short_form = _ABBREVIATION.search(before) or _ORDINAL.search(f"{before[-3:]}. {after}")
    return not (is_ellipsis or goes_on or after[:1].isdigit() or is_short_form)
