"""Memories as JSON, CSV or one fact a line. A file is read whole or refused whole."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePath
from typing import Any

from .. import spreadsheet
from ..dates import LAST_MOMENT
from ..errors import InputError
from ..identity import Namespace
from .record import Memory, Value, clean_folder, clean_value, is_plain_text

FORMAT, VERSION = "threadglass-memories", 1
MAX_BYTES = 20_000_000
MAX_ENTRIES = 50_000
HEADER_WITHIN = 20  # lines; spreadsheets often have a title above the header

_FENCED = re.compile(r"\A```\w*\r?\n(.*)```\s*\Z", re.DOTALL)  # as copied from a chat
_BULLET = re.compile(r"^(?:[-*•]|\d{1,5}[.)])\s+")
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
    return spreadsheet.to_csv(rows)


def read_entries(name: str, data: bytes) -> list[Entry]:
    readers = {".json": _from_json, ".csv": _from_csv, ".tsv": _from_csv, ".txt": _from_lines}
    if (reader := readers.get(PurePath(name).suffix.lower())) is None:
        raise InputError(f"{name} should end in {', '.join(readers)}.")
    if len(data) > MAX_BYTES:
        raise InputError(f"{name} is larger than {MAX_BYTES // 10**6} MB.")
    entries: list[Entry] = []
    place = ""
    try:
        for place, fields in reader(_FENCED.sub(r"\n\1", data.decode("utf-8-sig"))):
            if len(entries) == MAX_ENTRIES:
                raise InputError(f"A file can hold {MAX_ENTRIES:,} memories.")
            entries.append(_entry(fields))
            place = ""
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text. Save it as UTF-8 or “CSV UTF-8”.") from None
    except RecursionError:
        raise InputError(f"{name} is nested too deeply.") from None
    except (ValueError, csv.Error) as error:
        raise InputError(f"{name}{place}: {error}") from None
    if not entries:
        raise InputError(f"{name} holds no memories.")
    return entries


def _entry(fields: Any) -> Entry:
    if isinstance(fields, str):
        fields = {"text": fields}
    if not isinstance(fields, dict) or not fields.keys() & {"text", "value", "json"}:
        raise InputError("Each memory needs a `text`, or a `value` that is a JSON object.")
    content = json.loads(fields["json"]) if fields.get("json") else fields.get("value")
    content = fields.get("text", "") if content is None else content
    folder = fields.get("namespace") or ""
    if not isinstance(folder, str):
        raise InputError("A namespace is text, such as preferences/food.")
    if (pinned := _YES_NO.get(str(fields.get("pinned")).lower())) is None:
        raise InputError(f"`pinned` should be true or false, not {fields['pinned']!s:.40}.")
    return Entry(clean_value(content), clean_folder(folder), pinned, _moment(fields.get("said_at")))


def _iso(moment: float) -> str:
    return datetime.fromtimestamp(moment).astimezone().isoformat(timespec="seconds")


def _moment(written: object) -> float:
    if not written:
        return 0
    with suppress(ValueError, OverflowError, OSError):
        if 0 < (moment := datetime.fromisoformat(str(written)).timestamp()) < LAST_MOMENT:
            return moment
    raise InputError(f"`said_at` should be a date such as 2026-03-31, not {written!s:.40}.")


def _from_json(text: str) -> Iterator[tuple[str, Any]]:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"It is not valid JSON. {error}.") from None
    if isinstance(document, dict):
        if document.get("version", VERSION) not in (VERSION, str(VERSION)):
            raise InputError(f"Its version is not {VERSION}. A newer Threadglass may read it.")
        document = document.get("memories")
    if not isinstance(document, list):
        raise InputError("It should be a list of memories, or an object with `memories`.")
    for number, fields in enumerate(document, 1):
        yield f", memory {number}", fields


def _from_lines(text: str) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(text.splitlines(), 1):
        if fact := _BULLET.sub("", line.strip()):
            yield f", line {number}", fact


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
            fields = dict(zip(header, map(spreadsheet.unguarded, cells), strict=False))
            yield (
                place,
                {"text": ""} | {k.replace(" ", "_"): v for k, v in fields.items() if k != "value"},
            )
    except csv.Error as error:
        raise InputError(f"Line {start + 1 + rows.line_num} cannot be read: {error}.") from None


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:HEADER_WITHIN]):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            header = [cell.strip().lower() for cell in cells]
            if header.count("text") > 1:
                raise InputError("It has two columns called `text`.")
            if "text" in header:
                # With one column, a comma can only be part of the text.
                return number, delimiter if len(header) > 1 else "\x1f", header
    raise InputError("It needs a header row with a column called `text`.")
