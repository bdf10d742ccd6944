import pytest
from hypothesis import given
from hypothesis import strategies as st

from threadglass.agent.text.sentences import sentences


@pytest.mark.parametrize(
    "text",
    [
        "My name is Gus. |I like tea.",
        "We moved! |Home is Ghent now.",
        "I live in St. Louis with Dr. J. Okoro.",
        "I left the U.S. Navy, e.g. in 1999. |Then I baked.",
        "My doctor is Prof. Weber.",
        "I am 34. |I live in Bern.",
        "i live in st. louis. |i like tea",
        "He wrote 'I'm ill. Go away.' on it. |I'm fine.",
        "Ich habe am 3. Mai Geburtstag.",
        "I like liver... Not really.",
        'She said "Stop. I am a nurse." and left. |I stayed.',
        "I drink (well. Did drink) tea.",
        "I do not\neat meat",
        "I'm vegan\n|What if I eat honey?",
        "I cannot eat:\nPeanuts\nMilk",
        "Not these\n- Peanuts\n- Milk",
        "Fix it:\n```\nI = 1. J = 2\nK = 3\n```",
        "It costs 3.50 at a.example.org",
        "我对花生过敏。|我住在成都。",
        "Меня зовут Олег. |Я врач.",
    ],
)
def test_a_sentence_ends_only_where_it_surely_does(text):
    assert sentences(text.replace("|", "")) == [part.strip() for part in text.split("|")]


@given(st.text(alphabet='aB7 .!?\n"“”()`:。-'))
def test_no_character_is_lost_or_changed(text):
    parts = sentences(text)
    assert all(part in text for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())
