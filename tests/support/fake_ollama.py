"""Speaks Ollama's HTTP API, and gives the tool calls and faults that a tiny real model cannot.

A script is a list of steps for one reply: text to stream, a gate to wait at, or one of the
dictionaries that the functions below make.
"""

import json
import re
import threading
import time
import zlib
from collections import deque

from threadglass.agent.text import prompt_text

from .http import Server

Gate = threading.Event


def call(name, **arguments):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}}]}


def thought(text):
    return {"thinking": text}


def pause(seconds):
    return {"pause": seconds}


def fault(kind):
    """ "no done", "hang up", "error line", "length", or an HTTP status."""
    return {"fault": kind}


def question_in(request):
    return typed(next(m for m in reversed(request["messages"]) if m["role"] == "user"))


def typed(asked):
    """A message without the date and the memories that the app put before it."""
    return re.sub(
        r"(?s)^(<date>.*?</date>\n\n)?(<memories>.*?</memories>\n\n)?", "", asked["content"]
    )


def quoted_in(request):
    """The texts that one of learning's questions is about."""
    case = request["messages"][-1]["content"]
    return [json.loads(text) for text in re.findall(r'"(?:[^"\\]|\\.)*"', case)]


def text_of(request):
    return json.dumps(request["messages"], ensure_ascii=False)


class FakeOllama(Server):
    def __init__(self):
        self.models = {
            "qwen3:latest": ["completion", "tools", "thinking"],
            "plain:latest": ["completion"],
            "nomic-embed-text:latest": ["embedding"],
            "big:cloud": ["completion"],
        }
        self.chats, self.extractions, self.summaries, self.loads, self.embedded = [], [], [], [], []
        self.scripts, self.extraction_scripts, self.summary_scripts = deque(), deque(), deque()
        self.otherwise = lambda request: [f"You said: {question_in(request)}"]
        self.pull_script = [
            {"status": "pulling", "digest": "a", "total": 4_000_000, "completed": 1_000_000},
            {"status": "pulling", "digest": "b", "total": 1_000_000},
            {"status": "success"},
        ]
        self.templates, self.architecture, self.longest_embedded = {}, "x", 10**9
        self.warmings, self.labels, self.corrections, self.meanings, self.dependents = (
            [],
            {},
            set(),
            {},
            set(),
        )
        self.overrides = {}  # answers to give whatever it has been told
        self.hang_ups, self.version = 0, "0.24.0"
        self.prompt_tokens = lambda request: len(text_of(request)) // 5
        super().__init__()

    def will(self, *steps):
        """Script the next reply."""
        self.scripts.append(steps)

    def will_extract(self, *steps):
        """Script the answer to learning's next question. A gate alone only delays it."""
        self.extraction_scripts.append(steps)

    def knows(self, *facts, replacing=None):
        """From now on it judges these sentences to be facts, and to correct `replacing`."""
        self.labels |= dict.fromkeys(facts, "likes")
        self.corrections |= {(replacing, fact) for fact in facts if replacing}

    def judge(self, request):
        """The right answer, going by what it has been told."""
        *others, text = quoted_in(request)
        corrected = next((old for old in others if (old, text) in self.corrections), None)
        fields = request["format"]["properties"]
        answers = {
            "label": self.labels.get(text, "chat"),
            "note": corrected or "none",
            "first": "it",
            "second": "needs the first" if text in self.dependents else "clear",
            "verdict": "replaced" if corrected else "both true",
            "word": "instead" if corrected else "also",
            "meant": self.meanings.get(text, "none"),
        } | ({"second": "it" if corrected else "another"} if "first" in fields else {})
        answers |= self.overrides if "label" not in fields else {}
        return [{"content": json.dumps({field: answers[field] for field in fields})}]

    def handle(self, exchange, request):
        route = exchange.path.removeprefix("/api/")
        if route == "tags":
            return exchange.reply(
                {"models": [{"model": name, "digest": name} for name in self.models]}
            )
        if route == "version":
            return exchange.reply({"version": self.version})
        name = request["model"] if ":" in request["model"] else f"{request['model']}:latest"
        if route == "pull":
            return self._pull(exchange, name)
        if name not in self.models:
            return exchange.reply({"error": f"model '{request['model']}' not found"}, 404)
        can = self.models[name]
        if route == "show":
            facts = {"x.context_length": 32768, "general.architecture": self.architecture}
            template = self.templates.get(name, "")
            return exchange.reply({"capabilities": can, "model_info": facts, "template": template})
        if route == "generate":
            self.loads.append(request)
            return exchange.reply({"model": name, "response": "", "done": True})
        if route == "embed":
            if max(map(len, request["input"])) > self.longest_embedded:
                return exchange.reply({"error": "the input length exceeds the context length"}, 400)
            self.embedded += request["input"]
            return exchange.reply({"embeddings": [_embed(text) for text in request["input"]]})
        for wanted, ability in (("tools", "tools"), ("think", "thinking")):
            if request.get(wanted) and ability not in can:
                return exchange.reply({"error": f"{name} does not support {ability}"}, 400)
        try:
            return self._chat(exchange, request, self._script_for(request))
        except ConnectionError:
            self.hang_ups += 1
            raise

    def _script_for(self, request):
        if request["options"].get("num_predict") == 1:
            log, scripts, otherwise = self.warmings, (), lambda _: ["OK"]
        elif request.get("format"):
            log, scripts, otherwise = self.extractions, self.extraction_scripts, self.judge
        elif request["messages"][0]["content"] == prompt_text.SUMMARISE:
            log, scripts, otherwise = self.summaries, self.summary_scripts, lambda _: ["In short."]
        else:
            log, scripts, otherwise = self.chats, self.scripts, self.otherwise
        script = scripts.popleft() if scripts else otherwise(request)
        if request.get("format") and isinstance(script[-1], Gate):
            script = [*script, *otherwise(request)]
        log.append(request)
        return script

    def _chat(self, exchange, request, script):
        def send(done=False, message=(), **more):
            message = {"role": "assistant", "content": "", **dict(message)}
            exchange.line({"model": request["model"], "message": message, "done": done, **more})

        kind = next((s["fault"] for s in script if isinstance(s, dict) and "fault" in s), None)
        if isinstance(kind, int):
            return exchange.reply({"error": "the runner crashed"}, kind)
        # Like the real one, it sends not even a header until it has something to say.
        if script and isinstance(script[0], Gate):
            exchange.hold(script[0])
        exchange.begin_lines()
        for step in script:
            if isinstance(step, Gate):
                exchange.hold(step)
            elif isinstance(step, str):
                for word in re.findall(r"\s*\S+|\s+", step):
                    send(message={"content": word})
            elif "pause" in step:
                time.sleep(step["pause"])
            elif "fault" not in step:
                send(message=step)
        if kind == "hang up":
            exchange.close_connection = True
            return None
        if kind == "error line":
            exchange.line({"error": "out of memory"})
        elif kind != "no done":
            counts = {"prompt_eval_count": self.prompt_tokens(request), "eval_count": 10}
            send(True, done_reason=kind or "stop", **counts)
        return exchange.end_lines()

    def _pull(self, exchange, name):
        exchange.begin_lines()
        for step in self.pull_script:
            if isinstance(step, Gate):
                exchange.hold(step)
                continue
            if step.get("status") == "success":
                self.models[name] = ["completion", "tools"]
            exchange.line(step)
        exchange.end_lines()


def _embed(text):
    """Letter triples, hashed: enough for "vegetables" to lie near "vegetarian"."""
    text, vector = text.rpartition(": ")[2].lower(), [0.0] * 256
    for start in range(len(text) - 2):
        vector[zlib.crc32(text[start : start + 3].encode()) % 256] += 1
    length = sum(x * x for x in vector) ** 0.5 or 1
    return [x / length for x in vector]
