import pytest
from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.tools import tool
from pydantic import BaseModel

from threadglass.agent.cli.learning_score import score_learning
from threadglass.agent.models.practice.model import PracticeModel
from threadglass.agent.models.practice.replies import CANNOT, HELP, UNKNOWN
from threadglass.agent.settings import load_settings
from threadglass.agent.tools import TOOLS

from ..support.reading import results, texts


@pytest.fixture
def workspace(open_workspace):
    return open_workspace(ollama_model="practice")


@pytest.mark.parametrize(
    ("told", "asked", "answer"),
    [
        ("Hi, my name is Ünal.", "what is my name", "your name is Ünal"),
        ("I'm Bob", "What is my name?", "you're Bob"),
        ("call me Jo", "What's my name?", "you go by Jo"),
        ("My name is Ann. No, my name is Leah", "What is my name?", "your name is Leah"),
        ("My locker code is 77-B and I live in Lima", "Where do I live?", "you live in Lima"),
        ("My locker code is 77-B", "What's my locker code?", "your locker code is 77-B"),
        ("My dog's name is Rex. My name is Bo.", "What is my dog's name?", "name is Rex"),
        ("My name is Bo. My dog's name is Rex.", "What is my name?", "your name is Bo"),
        ("My bicycle is purple", "What colour is my bicycle?", "your bicycle is purple"),
        ("I work as a nurse", "What is my job?", "you work as a nurse"),
        ("I like chess", "What is my name?", UNKNOWN),
        ("I'm Irish", "What is my name?", UNKNOWN),
        ("I have a dog named Rex", "What is my name?", UNKNOWN),
        ("My sister lives in Rome", "Where do I live?", UNKNOWN),
        ("My dog is called Rex", "How old is my dog?", UNKNOWN),
        ("I am from Spain", "Where am I from?", "you are from Spain"),
        ("I'm Catholic", "What is my name?", UNKNOWN),
        ("I like tea", "What don't I like?", UNKNOWN),
        ("My name is Bo", "What is your name?", CANNOT),
        ("I like chess", "Explain gravity", CANNOT),
    ],
)
def test_it_answers_from_its_prompt_alone(told, asked, answer):
    prompt = [SystemMessage(""), HumanMessage(told), HumanMessage(asked)]
    [line] = PracticeModel().invoke(prompt).text.split("\n\n")
    assert answer in line
    assert PracticeModel().invoke(prompt[::2]).text in (CANNOT, UNKNOWN)


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("12 times 7", ["12*7"]),
        ("2+3x4", ["2+3*4"]),
        ("10 − 2*3", ["10 − 2*3"]),
        ("1e3*2", ["1e3*2"]),
        ("1,5*2", ["1,5*2"]),
        ("What is 2*sqrt(9)?", ["2*sqrt(9)"]),
        ("What is 12*7 and 5+3?", ["12*7", "5+3"]),
        ("12*7 and the weather in Oslo", ["12*7", "Oslo"]),
        ("Weather in St. Louis", ["St. Louis"]),
        ("What's the weather like in Oslo and Paris today?", ["Oslo", "Paris"]),
        ("Weather in Paris tomorrow?", "I can only give the weather as it is now."),
        ("call 555-1234", CANNOT),
        ("What is 2+3 apples squared?", CANNOT),
        ("Multiply 4 and 2+3", CANNOT),
        ("Tomorrow, what is the weather in Oslo?", CANNOT),
        ("She said, I live in Rome", CANNOT),
        ("I have a headache", CANNOT),
        ("remember my name", CANNOT),
        ("Remember that when it rains, I take the bus", ["when it rains, I take the bus"]),
        ("¿Dónde vivo?", CANNOT),
        ("I am not sure what to ask", CANNOT),
        ("I'm just testing this", CANNOT),
        ("Pretend I am a pilot. I live in Oslo.", CANNOT),
        ("hi", f"Hello! {HELP}"),
        ("Thanks!", "You're welcome."),
    ],
)
def test_it_takes_a_request_whole_or_says_that_it_cannot(text, outcome):
    reply = (
        PracticeModel().bind_tools(TOOLS.values()).invoke([SystemMessage(""), HumanMessage(text)])
    )
    assert (
        [value for c in reply.tool_calls for value in c["args"].values()] or reply.text
    ) == outcome


def test_it_names_the_part_that_it_cannot_do(thread):
    reply = thread.send("What is 6*7? Write a poem.").text
    assert reply == "6*7 = 42\n\nI can't answer “Write a poem”."


@pytest.mark.parametrize(
    ("first", "second", "is_replaced"),
    [
        ("My dog is called Rex", "My dog is three years old", False),
        ("I work as a nurse", "I work on Saturdays", False),
        ("My name is Al and I live in Bern", "I moved to Oslo", False),
        ("I live in Bern", "My sister lives in Rome", False),
        ("I live in Bern", "I live in Oslo too", False),
        ("My name is Bob", "I'm Jain", False),
        ("my name is bob", "no, my name is leah", True),
        ("I live in Bern", "I moved to Oslo", True),
        ("I'm Lea", "No, my name is Leah", True),
        ("My favourite colour is red", "My favourite colour is blue", True),
    ],
)
def test_it_overwrites_only_on_a_plain_correction(alice, thread, first, second, is_replaced):
    thread.send(first)
    thread.send(second)
    assert texts(alice.memories.list()) == ([second] if is_replaced else [second, first])


def test_it_gets_no_learning_case_wrong():
    found = list(score_learning(load_settings(ollama_model="practice")))
    verdicts = [result.case.verdict(result.held) for result in found]
    assert [r for r, verdict in zip(found, verdicts, strict=True) if verdict == "wrong"] == []
    assert verdicts.count("right") > 20  # what saving nothing scores


def test_it_calls_the_real_tools(alice, thread, ollama):
    thread.configure(tools={"forget": "run"})
    assert "-31.878260869565217" in thread.send("What is 2+2*1.4/23-34?").text
    assert "Oslo, Norway" in thread.send("What is 4534*21345 and what is the weather in Oslo?").text
    assert results(thread)[1].text == "4534*21345 = 96778230"
    for text in ("My name is Bo", "I live in Bern", "I moved to Zurich", "Forget my name"):
        thread.send(text)
    assert texts(alice.memories.list()) == ["I moved to Zurich"]
    assert ollama.chats == []


def test_it_is_an_ordinary_chat_model():
    @tool
    def book(city: str, nights: int) -> str:
        """Book a room."""

    class Person(BaseModel):
        name: str
        age: int | None = None
        city: str | None = None

    model = PracticeModel()
    [call] = model.bind_tools([book]).invoke("Use book with Porto and 3").tool_calls
    assert call["args"] == {"city": "Porto", "nights": 3}
    person = model.with_structured_output(Person).invoke("I'm Mia Holm. I am 41 years old.")
    assert person == Person(name="Mia Holm", age=41)
    for facts in (
        "Known:\n- I live in Lima\n- I like figs",
        "Facts: ['I like figs', 'I live in Lima']",
    ):
        chunks = [*model.stream([SystemMessage(facts), "Where do I live?"])]
        assert len(chunks) > 3
        assert "".join(c.text for c in chunks) == "From the system prompt: you live in Lima."
    assert model.invoke(["I like figs", "Summarize our chat."]).text == "I like figs."
    assert model.invoke([SystemMessage("Nothing else")]).text
