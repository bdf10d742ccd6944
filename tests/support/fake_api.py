"""Speaks OpenAI's chat API as several servers do, with the faults that a real one cannot give."""

import json
from collections import deque

from .fake_ollama import Gate, question_in
from .http import Server


def refusal(status, message, **headers):
    return {"status": status, "message": message, "headers": headers}


class FakeApi(Server):
    def __init__(self):
        self.models = [{"id": "Big/Model", "owned_by": "someone"}, {"id": "text-embedding-3"}]
        self.routes, self.chats, self.headers, self.scripts = {}, [], [], deque()
        self.hang_ups = 0
        super().__init__()

    def will(self, *steps):
        """Each is text, a delta, a gate, a refusal, an error, or the finish reason in a tuple."""
        self.scripts.append(steps)

    def handle(self, exchange, request):
        self.headers.append({name.lower(): value for name, value in exchange.headers.items()})
        if exchange.path != "/v1/chat/completions":
            found = ({"/v1/models": {"data": self.models}} | self.routes).get(exchange.path)
            return exchange.reply(found or {"error": "no such page"}, 200 if found else 404)
        if "response_format" in request or 1 in map(
            request.get, ("max_tokens", "max_completion_tokens")
        ):
            script = ['{"label": "chat"}']
        else:
            self.chats.append(request)
            script = self.scripts.popleft() if self.scripts else [f"Heard: {question_in(request)}"]
        if isinstance(first := script[0], dict) and "status" in first:
            body = {"error": {"message": first["message"]}}
            return exchange.reply(body, first["status"], first["headers"])
        exchange.begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})

        def send(event):
            data = f"data: {json.dumps(event)}\n\n".encode()
            exchange.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

        reason = "stop"
        for step in script:
            if isinstance(step, Gate):
                try:
                    exchange.hold(step)
                except ConnectionError:
                    self.hang_ups += 1
                    raise
            elif isinstance(step, tuple):
                [reason] = step
            elif isinstance(step, dict) and "error" in step:
                send(step)
            else:
                send({"choices": [{"delta": {"content": step} if isinstance(step, str) else step}]})
        if reason == "hang up":
            exchange.close_connection = True
            return None
        send({"choices": [{"delta": {}, "finish_reason": reason}]})
        return exchange.end_lines()
