import pytest
from langchain_core.messages import HumanMessage, SystemMessage

from agent.models.practice import PracticeModel
from agent.models.rules import HELP

from ..support.reading import results, texts


@pytest.mark.parametrize(
    ("told", "asked", "answer"),
    [
        ("Hi, my name is Ünal.", "what is my name", "your name is Ünal"),
        ("My locker code is 77-B and I live in Lima", "Where do I live?", "you live in Lima"),
        ("My locker code is 77-B", "What's my locker code?", "your locker code is 77-B"),
        ("My name is Ann. Actually, my name is Bo.", "What is my name?", "your name is Bo"),
        ("My dog's name is Rex. My name is Bo.", "What is my dog's name?", "name is Rex"),
        ("My name is Bo. My dog's name is Rex.", "What is my name?", "your name is Bo"),
        ("I like chess", "What is my name?", "I don't know"),
        ("My dog's name is Rex", "What is my name?", "I don't know"),
        ("I like chess", "Explain gravity", HELP),
    ],
)
def test_it_answers_from_its_prompt_alone(told, asked, answer):
    prompt = [SystemMessage(""), HumanMessage(told), HumanMessage(asked)]
    assert answer in PracticeModel().invoke(prompt).text
    assert PracticeModel().invoke(prompt[::2]).text in (
        HELP,
        "I don't know. Nothing in my prompt says so.",
    )


def test_it_calls_the_real_tools(open_workspace, ollama):
    alice = open_workspace(ollama_model="practice").user("alice")
    thread = alice.thread("t")
    thread.configure(tools={"forget": "run"})
    assert "-31.878260869565217" in thread.send("What is 2+2*1.4/23-34?").text
    assert "Oslo, Norway" in thread.send("What is 4534*21345 and what is the weather in Oslo?").text
    assert results(thread)[1].text == "4534*21345 = 96778230"
    for text in ("My name is Bo", "I live in Bern", "I moved to Zurich", "Forget my name"):
        thread.send(text)
    assert texts(alice.memories.list()) == ["I moved to Zurich"]
    assert ollama.chats == []
