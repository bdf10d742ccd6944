"""Makes a value that fits a JSON schema, with the user's words wherever text is wanted."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

MAX_DEPTH = 8
LABEL = "note"  # always the same, so that what one call saves under it, another call finds
FORMATS = {
    "date": "2030-01-01",
    "date-time": "2030-01-01T12:00:00Z",
    "time": "12:00:00",
    "duration": "PT1H",
    "uuid": "00000000-0000-4000-8000-000000000000",
    "email": "someone@example.invalid",
    "uri": "https://example.invalid",
}
_IS_ID = re.compile(r"(?i)(^|_)ids?$").search
_IS_LABEL = re.compile(r"(?i)(^|_)(id|key|category|namespace|kind|type|field|path)$").search
_IS_QUERY = re.compile(r"(?i)query|keyword|search").search
names_a_user = re.compile(r"(?i)(user|customer|account|owner)(_?(id|name))?").fullmatch


@dataclass
class Filler:
    sentences: Sequence[str]
    topic: str = ""
    user: str = ""
    variation: int = 0
    choices: Counter[str] = field(default_factory=Counter)  # how often each was made in this turn

    prompt: str = ""

    def fill(self, schema: Any, path: tuple[str, ...] = ("",), root: Any = None) -> Any:
        root, schema = root or schema, schema if isinstance(schema, dict) else {}
        if reference := schema.get("$ref"):
            target = root
            for name in reference.split("/")[1:]:
                target = target.get(name, {})
            return self.fill(target, path, root) if len(path) <= MAX_DEPTH else None
        if options := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
            options = [option for option in options if option.get("type") != "null"] or options
            return self.fill(self._choose(options, (*path, "type")), path, root)
        if "const" in schema or "enum" in schema:
            return self._choose(schema.get("enum") or [schema["const"]], path)
        kind = schema.get("type", "object" if "properties" in schema else "string")
        match kind if isinstance(kind, str) else max(kind, key=lambda each: each != "null"):
            case "object":
                return self._object(schema, path, root)
            case "array":
                return self._array(schema, path, root)
            case "boolean":
                return self._choose([True, False], path)
            case "integer" if _IS_ID(path[-1]) or "index" in path[-1]:
                return schema.get("minimum", 0)
            case "integer" | "number":
                return self._choose(_ends(schema), path)
            case "null":
                return None
        return self._text(schema, path[-1])

    def _object(self, schema: Any, path: tuple[str, ...], root: Any) -> dict[str, Any]:
        if schema.get("properties", {}).keys() == {"op", "path", "value"}:  # a JSON Patch
            return {"op": "add", "path": f"/{LABEL}", "value": self._text({}, "value")}
        if "properties" not in schema:
            return {LABEL: self.fill(schema.get("additionalProperties"), (*path, ""), root)}
        return {
            name: self.fill(inner, (*path, name), root)
            for name, inner in schema["properties"].items()
            if name in schema.get("required", ())
            or (len(path) < MAX_DEPTH / 2 and _is_worth_giving(name, inner))
        }

    def _array(self, schema: Any, path: tuple[str, ...], root: Any) -> list[Any]:
        if fixed := schema.get("prefixItems"):
            return [self.fill(inner, path, root) for inner in fixed]
        count = schema.get("minItems") or len(path) < MAX_DEPTH / 2
        return [self.fill(schema.get("items"), path, root) for _ in range(count)]

    def _text(self, schema: Any, name: str) -> str:
        if names_a_user(name):
            return self.user
        if _IS_ID(name) and (shown := re.search(r"""\bid=["']?([\w-]+)""", self.prompt)):
            return shown[1]
        if schema.get("format") in FORMATS or _IS_LABEL(name):
            return FORMATS.get(schema.get("format"), LABEL)
        text = self.topic if self.topic and _IS_QUERY(name) else "; ".join(self.sentences)
        text = (text or "Nothing").ljust(schema.get("minLength", 0), "-")
        return text[-schema.get("maxLength", len(text)) :]  # a sentence ends with its marker

    def _choose(self, options: Sequence[Any], path: tuple[str, ...]) -> Any:
        """Variation 0 takes each first option, and later ones go through all combinations. Asked
        again in one turn, it takes the next option, so that loops end."""
        if len(options) == 1:
            return options[0]
        self.choices[name := f"choice {path}"] += 1
        position = [each for each in self.choices if each.startswith("choice")].index(name)
        shift = self.variation // len(options) ** position if position else 0
        return options[(self.variation + shift + self.choices[name] - 1) % len(options)]


def _is_worth_giving(name: str, schema: Any) -> bool:
    """An optional id or filter would name something that does not exist."""
    has_default = schema.get("default") not in (None, "", [], {})
    return not (has_default or _IS_ID(name) or name in ("filter", "filters", "offset"))


def _ends(schema: Any) -> list[float]:
    """The highest number first, since scores and limits are mostly better high."""
    step = 1 if schema.get("type") == "integer" else 0.001
    low = schema.get("minimum", schema.get("exclusiveMinimum", 1 - step) + step)
    high = schema.get("maximum", schema.get("exclusiveMaximum", max(low, 10) + step) - step)
    return [high, min(low, high)]
