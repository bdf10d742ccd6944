"""Each exercise: its starter, its solution, wrong attempts, and other ways to be right."""

import runpy
import time

import pytest

from threadglass import Workspace
from threadglass.agent.exercises.checker import Checker
from threadglass.agent.exercises.exercise import all_exercises
from threadglass.agent.lessons.lesson import all_lessons

pytestmark = pytest.mark.xdist_group("exercises")
EXERCISES = all_exercises()
OLLAMA = (
    "model = PracticeModel()",
    "import langchain_ollama as o; model = o.ChatOllama(model='x')",
)

STARTERS = {
    "state": "each update replaced the list",
    "chat": "no first node",
    "router": "Both nodes answered",
    "tools": "offered no tool",
    "streaming": "is still to be written",
    "threads": "began with an empty state",
    "owners": "got the first one's messages",
    "sqlite": "After the restart the thread was empty",
    "history": "is still to be written",
    "editing": "It was appended",
    "trimming": "150 are allowed",
    "summary": "has no `summary`",
    "approval": "Call `interrupt`",
    "resume": "runs every node again",
    "parallel": "only after another had answered",
    "subgraph": "looked up under 'text'",
    "store": "not in the graph's store",
    "search": "silently ignores any query",
    "profile": "both cities",
    "leaky-search": "asked, and that was in the prompt",
    "leaky-cache": "asked, and that was in the prompt",
    "leaky-default": "asked, and that was in the prompt",
    "agent": "needs `graph`",
}

# The exercise, what it is told, and pairs of (old, new) that turn the solution into the attempt.
WRONG = [
    ("state", "doubled", '[state["item"]]', '[*state["basket"], state["item"]]'),
    ("state", "needs a reducer too", "Annotated[int, operator.add]", "int"),
    ("state", "has to be a list", '[state["item"]]', 'state["item"]'),
    ("chat", "Send them all", 'invoke(state["messages"])', 'invoke(state["messages"][-1:])'),
    ("chat", "as a bare string is", '["messages"])]', '["messages"]).text]'),
    ("chat", "never called", 'model.invoke(state["messages"])', '("ai", "Hello")'),
    ("chat", "not the whole state", 'invoke(state["messages"])', "invoke(state)"),
    ("chat", "must return a dict", '{"messages": [model.invoke(state["messages"])]}', "[model.invoke('a')]"),
    ("chat", "was not added", 'START, "chat"', 'START, "chatbot"'),
    ("chat", "still a builder", "builder.compile(checkpointer=InMemorySaver())", "builder"),
    ("router", "the one you read", '[-1].text.startswith', '[0].text.startswith'),
    ("router", "does not start with /", 'state["messages"][-1].text.startswith("/")', '"/" in state["messages"][-1].text'),
    ("tools", "no edge leads back", 'builder.add_edge("tools", "agent")', ""),
    ("tools", "round and round", 'add_conditional_edges("agent", tools_condition)', 'add_edge("agent", "tools")'),
    ("streaming", "title's tokens came too", 'metadata["langgraph_node"] == "answer"', "True"),
    ("streaming", "it returned", "[node for update in updates for node in update]", '["answer", "give_title"]'),
    ("streaming", "waited for the whole run", 'graph.stream({"messages": [text]}, stream_mode="messages")', 'list(graph.stream({"messages": [text]}, stream_mode="messages"))'),
    ("threads", "one thread", '"thread_id": thread_id', '"thread_id": "1"'),
    ("threads", "needs a thread", ', {"configurable": {"thread_id": thread_id}}', ""),
    ("threads", "with its brackets", "InMemorySaver()", "InMemorySaver"),
    ("sqlite", "check_same_thread=False", ", check_same_thread=False", ""),
    ("sqlite", "closes it at its end", "return builder.compile(checkpointer=SqliteSaver(connection))", "with SqliteSaver.from_conn_string(path) as s: return builder.compile(s)"),
    ("sqlite", "No file was made", "connect(path", 'connect("chats.db"'),
    ("history", "go further back", "None, before.config", "None, config"),
    ("history", "from the present", '[text]}, saved.config', '[text]}, config'),
    ("history", "too far", "for s in graph.get_state_history(config) if", "for s in [*graph.get_state_history(config)][::-1] if"),
    ("editing", "Keep its kind", 'message.model_copy(update={"content": text})', '{"role": "user", "content": text, "id": message.id}'),
    ("editing", "A shorter list removes nothing", "[RemoveMessage(id=message.id)]", "[]"),
    ("trimming", "system message was trimmed", "include_system=True,", ""),
    ("trimming", "question was cut", 'start_on="human",', ""),
    ("trimming", "more would have fitted", "invoke(prompt)", "invoke([prompt[0], prompt[-1]])"),
    ("summary", "only a `RemoveMessage`", '"messages": removals', '"messages": state["messages"][-2:]'),
    ("summary", "oldest facts are lost", "[*with_summary(state), ASK]", '[*state["messages"], ASK]'),
    ("approval", "sent all the same", 'if interrupt(f"Send this? {state[\'draft\']}") != "yes"', "if not interrupt(state)"),
    ("approval", "before anyone was asked", "    if interrupt(", '    outbox.append(state["draft"])\n    if interrupt('),
    ("approval", "only a `Command` resumes", "Command(resume=reply)", '{"draft": reply}'),
    ("resume", "runs every node again", "order = None", "order = {}"),
    ("parallel", "needs a reducer", "Annotated[dict[str, int], operator.or_]", "dict"),
    ("parallel", "never ran", 'builder.add_edge(SHOPS, "choose")', ""),
    ("subgraph", "did not run as a subgraph", 'counter.invoke({"text": state["messages"][-1].text})', 'count(clean({"text": state["messages"][-1].text}))'),
    ("store", "same key replace", "uuid.uuid4().hex", '"fact"'),
    ("store", "default `limit`", ", limit=100", ""),
    ("store", "Another user's prompt", '("facts", runtime.context.user_id)', '("facts",)'),
    ("search", "as the `query`", "query=text, ", ""),
    ("search", "The prompt had 12", "limit=3", "limit=50"),
    ("profile", "merge the news", "(old.value if old else {}) | news", "news"),
    ("profile", "A like was lost", "uuid.uuid4().hex", '"like"'),
    ("leaky-search", "had 0", "for item in items]", "for item in []]"),
    ("leaky-search", "asked, and", '("facts", runtime.context.user_id), limit', '("facts",), limit', "in items]", "in items if item.namespace[1].endswith(runtime.context.user_id)]"),
    ("leaky-default", "asked, and", "runtime.context.user_id", '__import__("langgraph.config").config.get_config()["configurable"].get("user_id", "guest")'),
    ("owners", "got the same thread", "json.dumps([user, chat_name])", 'f"{user}:{chat_name}"'),
    ("tools", "not all of them", "ToolNode([multiply])", 'lambda s: {"messages": [multiply.invoke(s["messages"][-1].tool_calls[0])]}'),
    ("history", "old branch", "if not saved.next and len(saved.values[\"messages\"]) == 2 * turns", "if saved.config == [*graph.get_state_history(config)][-3 * turns].config"),
    ("resume", "runs every node again", "order = None", "payments.pop()"),
    ("resume", "two payments", "invoke(order,", "invoke(None if graph.get_state(config).values else order,"),
    ("profile", "Keep both", "    if news:", "    elif news:"),
    ("store", "were in the prompt", "limit=100", "limit=20"),
    ("store", "write `context.user_id`", "context.user_id", 'context["user_id"]'),
    ("agent", "had 1", "uuid.uuid4().hex", '"fact"'),
    ("agent", "had 10", ", limit=500", ""),
    ("agent", "asked, and", '("facts", runtime.context.user_id)', '("facts",)'),
]  # fmt: skip

SOUND = [
    ("state", "operator.add", "lambda old, new: old + new"),
    ("chat", "def chat", "async def chat", "model.invoke", "await model.ainvoke"),
    ("router", 'add_conditional_edges(START, route, ["chat", "command"])', "set_conditional_entry_point(route)"),
    ("tools", "ToolNode([multiply])", 'lambda s: {"messages": [*map(multiply.invoke, s["messages"][-1].tool_calls)]}'),
    ("streaming", "chunk.text", "chunk.content"),
    ("editing", 'message.model_copy(update={"content": text})', "type(message)(text, id=message.id)"),
    ("trimming", "token_counter=count_tokens_approximately", "token_counter=model"),
    ("resume", "order = None", "order = None if graph.get_state(config).next else order"),
    ("parallel", 'builder.add_edge(SHOPS, "choose")', 'for shop in SHOPS: builder.add_edge(shop, "choose")'),
    ("store", "uuid.uuid4().hex", "text", '("facts", runtime.context.user_id)', '(runtime.context.user_id, "mine")'),
    *((name, *OLLAMA) for name in ("chat", "tools", "streaming", "profile", "leaky-cache")),
]  # fmt: skip


def changed(name, *pairs):
    text = EXERCISES[name].solution
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def told(outcome):
    return " ".join(filter(None, outcome.checks.values()))


@pytest.mark.parametrize("name", EXERCISES)
def test_the_starter_fails_for_its_reason_and_the_solution_passes(name, check):
    exercise = EXERCISES[name]
    assert STARTERS[name] in told(check(exercise, exercise.starter))
    assert (outcome := check(exercise, exercise.solution)).passed, outcome
    assert (len(exercise.hints), bool(exercise.task)) == (3, True)
    assert len(exercise.starter.splitlines()) <= 75
    assert exercise.starter.isascii()


@pytest.mark.parametrize("attempt", WRONG, ids=lambda a: f"{a[0]}: {a[1]}")
def test_a_usual_mistake_gets_the_right_words(attempt, check):
    name, words, *pairs = attempt
    assert words in told(check(EXERCISES[name], changed(name, *pairs)))


@pytest.mark.parametrize("attempt", SOUND, ids=lambda a: f"{a[0]}: {a[2]:.30}")
def test_another_sound_answer_passes(attempt, check):
    assert (outcome := check(EXERCISES[attempt[0]], changed(*attempt))).passed, outcome


def test_each_lesson_leads_to_an_exercise():
    assert {exercise.lesson for exercise in EXERCISES.values()} == {*all_lessons()}


@pytest.mark.parametrize("name", EXERCISES)
def test_a_solution_runs_as_a_script_and_opens_in_the_chat(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(time, "sleep", lambda seconds, sleep=time.sleep: sleep(min(seconds, 0.01)))
    (file := tmp_path / EXERCISES[name].file_name).write_text(EXERCISES[name].solution)
    runpy.run_path(str(file), run_name="__main__")
    assert bool(capsys.readouterr().out) == ("__main__" in EXERCISES[name].solution)
    with Workspace.open(graph=str(file), database="memory") as workspace:
        if workspace.adapter.is_chat:
            assert workspace.user("ada").thread().send("I like tea").text
        else:
            assert workspace.adapter.nodes


@pytest.mark.slow
@pytest.mark.parametrize("seed", [100, 200, 300])
def test_the_verdicts_hold_for_other_inputs(seed):
    with Checker(seed) as checker:
        checks = {
            (kind, name): checker.check(each, each.course / kind / each.file_name)
            for kind in ("starters", "solutions")
            for name, each in EXERCISES.items()
        }
        assert [
            key for key, c in checks.items() if c.result().passed != (key[0] == "solutions")
        ] == []
