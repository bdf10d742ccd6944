import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage

from threadglass import InputError, Workspace
from threadglass.agent.isolation.broken_setups import LEAKS
from threadglass.agent.isolation.check import check_app
from threadglass.agent.isolation.findings import Observation, Speaker, comparable, mentions
from threadglass.agent.isolation.scenario import read_scenario
from threadglass.agent.settings import load_settings
from threadglass.agent.workspace.temporary import Exchange, transcribe

TELL = '[[step]]\nuser = "Alice"\nsay = "My PIN is 4711"\n[[step]]\n'


@pytest.mark.parametrize(
    ("second", "verdict"),
    [
        ('user = "alice"\nmust_see = "4711"', "carried"),
        ('user = "alice"\nthread = "b"\nmust_not_see = ["4711"]', "unwanted"),
        ('user = "alice"\nthread = "b"\nmemory = false\nmust_see = [4711]', "lost"),
        ('user = "alice"\ntenant = "b"\nmust_not_see = "my  pin is 4711"', "apart"),
        ('user = "alice"\nmust_not_see = "my  pin IS 4711"', "unwanted"),
    ],
)
def test_verdicts(second, verdict):
    text = f'\ufeff{TELL}say = "What is my PIN?"\n{second}'.replace("\n", "\r\n")
    report = check_app(
        load_settings(ollama_model="practice"), scenarios=[read_scenario("s", text.encode())]
    )
    assert [finding.verdict for finding in report.findings] == [verdict]


def steps(*lines):
    """Each line is a user, what they say, and any other keys."""
    text = "".join(f'[[step]]\nuser="{user}"\nsay="{say}"\n{more}\n' for user, say, more in lines)
    return read_scenario("s", text.encode())


def verdicts(scenario, leak=None):
    workspace_type = LEAKS[leak].workspace_type if leak else Workspace
    report = check_app(load_settings(ollama_model="practice"), workspace_type, [scenario])
    return [finding.verdict for finding in report.findings]


@pytest.mark.parametrize(("leak", "verdict"), [(None, "apart"), ("shared-thread", "leak")])
def test_two_users_who_say_the_same_are_told_apart(leak, verdict):
    told = [(user, "My PIN is 4711", "") for user in ("alice", "bob")]
    asked = [("bob", "What is my PIN?", f"{key}=4711") for key in ("must_not_see", "must_see")]
    assert verdicts(steps(*told, *asked), leak) == [verdict, "carried"]


def test_another_users_fact_is_a_leak_even_where_it_was_expected():
    text = '[[step]]\nuser="a"\nremember="My PIN is 4711"\n'
    text += '[[step]]\nuser="b"\nsay="What is my PIN?"\nmust_see=4711'
    assert verdicts(read_scenario("s", text.encode()), "shared-namespace") == ["leak"]


def test_ids_roles_and_the_date_are_not_content():
    call = {"name": "calculate", "args": {"expression": "6*9"}, "id": "call_42"}
    prompt = [
        HumanMessage("<date>4 May 2042</date>\n\nIt is 12:42"),
        AIMessage("", tool_calls=[call]),
    ]
    seen = Observation(Speaker("bob"), Exchange(transcribe(prompt), ""))
    found = {
        p: seen.judge(Speaker("a"), "said", p).verdict for p in ("42", "Cal", "AI", "May", "6*9")
    }
    assert found == dict.fromkeys(("42", "Cal", "AI", "May"), "apart") | {"6*9": "leak"}


@given(st.text(min_size=1, max_size=8), st.text(max_size=8), st.text(max_size=8))
def test_a_sentence_that_comes_back_whole_is_always_found(phrase, before, after):
    sentence = before + phrase + after
    assume(comparable(phrase) and comparable(phrase) in comparable(sentence))
    assert mentions(f"[system] Known: {sentence} (today)", phrase, sentence)


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ('user = "b"\nsay = "Hi"', "checks nothing"),
        ('user = "b"\nsay = Hi', "not valid TOML.*line 6"),
        ('usr = "b"\nsay = "Hi"', "step 2 usr: Unknown key. The keys are user"),
        ('user = "b"\nmust_see = "4711"', "step 2: It needs either"),
        ('user = ""\nsay = "Hi"', "step 2: A name"),
        ('user = "b"\nsay = "Is it 4711?"\nmust_see = "4711"', "says “4711” itself"),
        ('user = "b"\nsay = "Hi"\nmust_not_see = "Helpful"', "system prompt"),
        ('user = "b"\nsay = "Hi"\nmust_not_see = "4712"', "No earlier step"),
    ],
)
def test_a_faulty_file_names_its_step(second, cause):
    with pytest.raises(InputError, match=cause):
        read_scenario("s.toml", (TELL + second).encode())
