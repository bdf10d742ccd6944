"""Memories as JSON, CSV or one fact a line. A file is read whole or refused whole."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import islice, pairwise, zip_longest
from pathlib import PurePath
from typing import Any

from ...accounts.keys import Namespace
from ...errors import InputError
from ...text import safe_csv
from ...text.dates import LAST_MOMENT
from ...text.read_file import read_text
from ..memory import Memory, Value, clean_folder, clean_value, is_plain_text

FORMAT, VERSION = "threadglass-memories", 1
MAX_ENTRIES = 500_000
TEXT_FIELDS = ("text", "memory", "content", "fact")  # ours, mem0's, Open WebUI's, and people's
HEADER_WITHIN = 20  # lines; spreadsheets often have a title above the header

_BULLET = re.compile(r"^(?:[-*•]|\d{1,5}[.)])\s+")
_BOLD = re.compile(r"(?<![\w*])\*\*([^\s*][^*]*)\*\*(?![\w*])")
_YES_NO = {
    **dict.fromkeys(["true", "yes", "y", "x", "1"], True),
    **dict.fromkeys(["false", "no", "n", "0", "", "none"], False),
}


@dataclass(frozen=True)
class Entry:
    value: Value
    folder: Namespace
    pinned: bool
    said_at: float = 0  # zero if the file does not say


def to_json(memories: Sequence[Memory]) -> str:
    entries = [
        {"namespace": m.folder, "value": m.value, "pinned": m.pinned, "said_at": _iso(m.said_at)}
        for m in memories
    ]
    document = {"format": FORMAT, "version": VERSION, "memories": entries}
    return json.dumps(document, ensure_ascii=False, indent=1) + "\n"


def to_csv(memories: Sequence[Memory]) -> str:
    rows = [["text", "namespace", "pinned", "json", "said_at"]]
    for memory in memories:
        is_text = is_plain_text(memory.value or {})
        value = "" if is_text else json.dumps(memory.value, ensure_ascii=False)
        pinned = str(memory.pinned).lower()
        rows.append([memory.text, memory.folder, pinned, value, _iso(memory.said_at)])
    return safe_csv.to_csv(rows)


def read_entries(name: str, data: bytes, limit: int = MAX_ENTRIES) -> list[Entry]:
    readers = {".json": _from_json, ".csv": _from_csv, ".tsv": _from_csv}
    readers |= {".txt": _from_lines, ".md": _from_markdown}
    if (reader := readers.get(PurePath(name).suffix.lower())) is None:
        raise InputError(f"{name} should end in {', '.join(readers)}.")
    if not (text := read_text(name, data)).strip():
        raise InputError(f"{name} holds no memories.")
    entries: list[Entry] = []
    people, place = set(), ""
    try:
        found = [*islice(reader(text), limit + 1)]
        if len(found) > limit:
            raise InputError(f"A file can hold {limit:,} memories.")
        for place, fields in found:  # noqa: B007
            entries.append(_entry(fields))
            if isinstance(fields, dict) and fields.get("user_id"):
                people.add(str(fields["user_id"]))
            if len(people) > 1:
                raise InputError("It has another `user_id`. Import each person's memories apart.")
    except RecursionError:
        raise InputError(f"{name} is nested too deeply.") from None
    except (ValueError, csv.Error) as error:
        raise InputError(f"{name}{place}: {error}") from None
    return entries


def _entry(fields: Any) -> Entry:
    if isinstance(fields, str):
        fields = {"text": fields}
    if not isinstance(fields, dict) or not fields.keys() & {*TEXT_FIELDS, "value", "json"}:
        raise InputError("Each memory needs a `text`, or a `value` that is a JSON object.")
    if not isinstance(fields.get("json") or "", str):
        raise InputError("`json` is an object written as text. Call the object itself `value`.")
    content = json.loads(fields["json"]) if fields.get("json") else fields.get("value")
    if content is None:
        content = next((fields[name] for name in TEXT_FIELDS if name in fields), "")
    if content in (None, {"text": None}):
        raise InputError("A memory cannot be empty.")
    folder = fields.get("namespace") or ""
    if not isinstance(folder, str):
        raise InputError("A namespace is text, such as preferences/food.")
    if (pinned := _YES_NO.get(str(fields.get("pinned")).lower())) is None:
        raise InputError(f"`pinned` should be true or false, not {fields['pinned']!s:.40}.")
    if not (said_at := _moment(fields.get("said_at"))) and fields.get("said_at"):
        given = f"{fields['said_at']!s:.40}"
        raise InputError(f"`said_at` should be a date such as 2026-03-31, not {given}.")
    said_at = said_at or _moment(fields.get("updated_at") or fields.get("created_at"))
    return Entry(clean_value(content), clean_folder(folder), pinned, said_at)


def _iso(moment: float) -> str:
    return datetime.fromtimestamp(moment).astimezone().isoformat(timespec="seconds")


def _moment(written: object) -> float:
    """From an ISO date, or seconds since 1970. Zero if it is neither."""
    with suppress(ValueError, OverflowError, OSError):
        moment = (
            written if type(written) is int else datetime.fromisoformat(str(written)).timestamp()
        )
        return moment if 0 < moment < LAST_MOMENT else 0
    return 0


def _from_json(text: str) -> Iterator[tuple[str, Any]]:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"It is not valid JSON. {error}.") from None
    if isinstance(document, dict):
        if "memories" in document and str(document.get("version", VERSION)) != str(VERSION):
            raise InputError(f"Its version is not {VERSION}. A newer Threadglass may read it.")
        document = document.get("memories", document.get("results"))
    if not isinstance(document, list):
        raise InputError("It should be a list of memories, or an object with `memories`.")
    for number, fields in enumerate(document, 1):
        yield f", memory {number}", fields


def _from_lines(text: str) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(text.splitlines(), 1):
        if fact := _BULLET.sub("", line.strip()):
            yield f", line {number}", fact


def _from_markdown(text: str) -> Iterator[tuple[str, Any]]:
    """Each item of a list, or line of a paragraph. Headings and bold type are dropped."""
    from markdown_it import MarkdownIt

    blocks = MarkdownIt("js-default").disable("inline").parse(text.replace("\xa0", " "))
    for opening, block in pairwise(blocks):
        first = (opening.map or block.map or [0])[0] + 1
        if {opening.type, block.type} & {"table_open", "fence", "code_block"}:
            raise InputError(f"Line {first} begins a table or code. Write the facts as a list.")
        if opening.type == "paragraph_open":
            words = _BOLD.sub(r"\1", re.sub(r"^\[[ xX]\] ", "", block.content))
            lines = [" ".join(words.split())] if opening.level else words.splitlines()
            for number, line in enumerate(lines, first):
                yield f", line {number}", line


def _from_csv(text: str) -> Iterator[tuple[str, Any]]:
    lines = list(io.StringIO(text, newline=None))
    start, delimiter, header = _find_header(lines)
    rows = csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            cells, place = [cell.strip() for cell in row], f", line {start + 1 + rows.line_num}"
            if not any(cells) or [cell.lower() for cell in cells] == header:
                continue
            if any(cells[len(header) :]):
                raise csv.Error(
                    f"more cells than the header. Put quotes around text with “{delimiter}”"
                )
            fields = dict(zip_longest(header, map(safe_csv.unguarded, cells), fillvalue=""))
            yield place, {k.replace(" ", "_"): v for k, v in fields.items() if k != "value"}
    except csv.Error as error:
        raise InputError(f"Line {start + 1 + rows.line_num} cannot be read: {error}.") from None


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    filled = [(n, line) for n, line in enumerate(lines[:HEADER_WITHIN]) if line.strip(",;\t| \n")]
    for (number, line), (_, following) in pairwise([*filled, (0, "")]):
        if (found := _as_header(line)) is None:
            continue
        delimiter, header = found
        if sum(map(bool, header)) == 1 and _as_header(following):
            continue  # a title, such as "Memory"
        if doubled := [name for name in TEXT_FIELDS if header.count(name) > 1]:
            raise InputError(f"It has two columns called `{doubled[0]}`.")
        # With one column, a comma can only be part of the text.
        return number, delimiter if len(header) > 1 else "\x1f", header
    raise InputError("It needs a header row with a column called `text` or `memory`.")


def _as_header(line: str) -> tuple[str, list[str]] | None:
    for delimiter in ",;\t|":
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        if {*(header := [cell.strip().lower() for cell in cells])} & {*TEXT_FIELDS}:
            return delimiter, header
    return None
