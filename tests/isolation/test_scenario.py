import pytest

from threadglass import InputError
from threadglass.agent.isolation.check import check_app
from threadglass.agent.isolation.scenario import read_scenario
from threadglass.agent.settings import load_settings

TELL = '[[step]]\nuser = "Alice"\nsay = "My PIN is 4711"\n[[step]]\n'


@pytest.mark.parametrize(
    ("second", "verdict"),
    [
        ('user = "alice"\nmust_see = "4711"', "carried"),
        ('user = "alice"\nthread = "b"\nmust_not_see = ["4711"]', "unwanted"),
        ('user = "alice"\nthread = "b"\nmemory = false\nmust_see = [4711]', "lost"),
        ('user = "alice"\ntenant = "b"\nmust_not_see = "my  pin is 4711"', "apart"),
        ('user = "alice"\nmust_not_see = "my  pin IS 4711"', "leak"),
    ],
)
def test_verdicts(second, verdict):
    text = f'\ufeff{TELL}say = "What is my PIN?"\n{second}'.replace("\n", "\r\n")
    report = check_app(
        load_settings(ollama_model="practice"), scenarios=[read_scenario("s", text.encode())]
    )
    assert [finding.verdict for finding in report.findings] == [verdict]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ('user = "b"\nsay = "Hi"', "checks nothing"),
        ('user = "b"\nsay = Hi', "not valid TOML.*line 6"),
        ('usr = "b"\nsay = "Hi"', "step 2 usr: Unknown key. The keys are user"),
        ('user = "b"\nmust_see = "4711"', "step 2: It needs either"),
        ('user = ""\nsay = "Hi"', "step 2: A name"),
        ('user = "b"\nsay = "Is it 4711?"\nmust_see = "4711"', "says “4711” itself"),
        ('user = "b"\nsay = "Hi"\nmust_not_see = "is"', "system prompt"),
        ('user = "b"\nsay = "Hi"\nmust_not_see = "4712"', "No earlier step"),
    ],
)
def test_a_faulty_file_names_its_step(second, cause):
    with pytest.raises(InputError, match=cause):
        read_scenario("s.toml", (TELL + second).encode())
