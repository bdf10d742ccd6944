import io
import os
import sys

import pytest

from threadglass.agent.cli import main

from ..support.app import python
from ..support.fake_ollama import call, fault
from ..support.http import free_port


@pytest.fixture
def run(monkeypatch, capsys):
    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["threadglass", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return (ending.value.code, *capsys.readouterr())

    return command


def test_help_loads_no_heavy_library():
    result = python("-X", "importtime", "-m", "agent", "--help")
    assert "doctor" in result.stdout
    assert not any(name in result.stderr for name in ("langgraph", "streamlit", "numpy"))


def test_chat_reads_lines_and_sets_the_model_up(ollama):
    ollama.will(call("calculate", expression="6*7"))
    ollama.will("It is \x1b[2J42.")
    result = python("-m", "agent", "chat", "--model", "tiny", input="6*7?\n\nbye\n")
    assert (result.returncode, result.stdout) == (0, "It is [2J42.\nYou said: bye\n")
    assert "Downloading tiny: 1 of 4 MB" in result.stderr
    assert "6*7 = 42" in result.stderr
    assert ollama.chats[0]["model"] == "tiny"


def test_a_failed_chat_exits_with_the_cause(run, ollama):
    ollama.will(fault(500))
    code, out, err = run("chat", "hi")
    assert (code, out) == (1, "")
    assert "the runner crashed" in err


def test_threads(run):
    run("chat", "hello marmot", "--user", "bo", "--thread", "t")
    assert run("threads", "list", "--user", "bo", "--search", "marmot")[1].startswith("t\t")
    assert "qwen3: You said: hello marmot" in run("threads", "show", "t", "--user", "bo")[1]
    assert run("threads", "delete", "t", "--yes") == (1, "", "guest has no thread called t.\n")
    run("chat", "I like bees", "--user", "bo", "--thread", "t", "--model", "practice")
    assert (
        "I like bees"
        in run("threads", "delete", "t", "--yes", "--undo-memories", "--user", "bo")[2]
    )
    assert run("memory", "list", "--user", "bo")[1] == ""
    assert run("threads", "list", "--user", "bo")[1] == ""


def test_an_approval_is_answered_and_the_thread_moves_to_another_user(
    run, ollama, weather, alice, tmp_path
):
    alice.thread("t").configure(tools={"get_weather": "ask"})
    ollama.will(call("get_weather", place="Oslo"), call("get_weather", place="Oslo, Norway"))
    hint = run("chat", "weather?", "--user", "alice", "--thread", "t")[2]
    command = hint.partition("To go on: ")[2].partition(" --approve")[0].split()
    assert "[needs approval]" in run("threads", "list", "--user", "alice")[1]
    assert "each of the calls 1 to 2" in run(*command, "--approve", 1)[2]
    assert run(*command, "--decline", 1, "--reason", "No.", "--edit", "2:place=Springfield")[0] == 0
    assert [query["latitude"] for query in weather.forecasts] == ["37.2"]
    assert "no longer waiting" in run(*command, "--approve", 1, "--approve", 2)[2]

    run("threads", "export", "t", tmp_path / "t.json", "--user", "alice")
    assert run("threads", "import", tmp_path / "t.json", "--user", "bob")[1] == "Imported t.\n"
    assert "Springfield, Missouri" in run("threads", "show", "t", "--user", "bob")[1]


def test_memory(run, tmp_path):
    (tmp_path / "facts.csv").write_text("text\nI keep bees\n=1+1\n")
    assert run("memory", "import", tmp_path / "facts.csv")[1] == "Added 2. Already there: 0.\n"
    run("memory", "add", "Lunch is at noon", "--knowledge")
    _, out, err = run("memory", "search", "bee")
    _, key, place, text = out.split("\t")
    assert (place, text) == ("default/users/guest/memories", "I keep bees\n")
    assert "keyword only" in err
    assert "default/knowledge" in run("memory", "search", "lunch")[1]
    run("memory", "delete", key)
    run("memory", "export", tmp_path / "out.csv")
    [row] = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()[1:]
    assert row.startswith('"\'=1+1","memories","false","","20')
    assert run("memory", "export", "--user", "typo")[0] == 1
    assert "should end in" in run("memory", "export", tmp_path / "out.txt")[2]


def test_score_tells_a_model_that_learns_from_one_that_does_not(run, ollama, home):
    ollama.knows("call me Jo", "My email is down.")
    assert run("memory", "score")[1].splitlines() == [
        "everyday  10 right, 19 missed, 1 wrong",
        "held_out  10 right, 20 missed, 0 wrong",
    ]
    assert not home.exists()


def test_check_isolation_exits_with_0_1_or_2(run, tmp_path, ollama):
    sound, report = "agent.isolation.examples:sound", tmp_path / "out.xml"
    assert run("check-isolation", "--graph", sound, "--report", report)[0] == 0
    assert 'failures="0"' in report.read_text("utf-8")
    assert run("check-isolation", "--graph", sound.replace("sound", "leaky"))[0] == 1
    assert run("check-isolation", "--graph", "nowhere:build")[0] == 2
    assert run("check-isolation", tmp_path / "absent.toml")[0] == 2

    scenario = tmp_path / "pin.toml"
    scenario.write_text(
        '[[step]]\nuser="a"\nsay="PIN 4711"\n[[step]]\nuser="b"\nsay="Hi"\nmust_not_see=4711'
    )
    assert run("check-isolation", scenario)[0] == 0
    code, out, _ = run("check-isolation", scenario, "--leak", "shared-thread")
    assert (code, "The mistake" in out) == (1, True)
    assert ollama.chats == []
    assert run("check-isolation", scenario, "--model", "qwen3")[0] == 0
    ollama.will(fault(500))
    assert run("check-isolation", scenario, "--model", "qwen3")[0] == 2


def test_doctor_passes_a_sound_set_up(run):
    code, out, _ = run("doctor")
    assert code == 0
    assert [line.split()[:2] for line in out.splitlines()] == [
        ["ok", part] for part in ("Settings", "Database", "Ollama", "Model")
    ]


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("THREADGLASS_CONTEXT", "1", "THREADGLASS_CONTEXT"),
        ("OLLAMA_MODEL", "absent", "start.py --model absent"),
        ("OLLAMA_BASE_URL", f":{free_port()}", "It is not installed"),
        ("THREADGLASS_HOME", os.path.join(__file__, "below"), "permissions"),  # noqa: PTH118
    ],
    ids=["setting", "model", "ollama", "database"],
)
def test_doctor_says_how_to_mend(run, monkeypatch, name, value, advice):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv(name, value)
    code, out, _ = run("doctor")
    assert code == 1
    assert advice in out


def test_backup_restore_cleanup_and_users(run, tmp_path, home, monkeypatch):
    assert "no database" in run("backup", tmp_path / "none.db")[2]
    for name in ("kept", "idle"):
        run("chat", "hello", "--user", "bo", "--thread", name)
    run("threads", "pin", "kept", "--user", "bo")
    assert run("storage")[1].split("\t")[3:5] == ["2 threads", "6 checkpoints"]
    assert (
        run("backup", tmp_path / "b.db")[0]
        == run("users", "export", "bo", tmp_path / "bo.json")[0]
        == 0
    )

    assert "is a database" in run("users", "export", "bo", home / "threadglass.db")[2]
    assert "An age looks like" in run("cleanup", "--older-than", "soon")[2]
    monkeypatch.setattr(sys, "stdin", io.StringIO("n\n"))
    code, preview, _ = run("cleanup", "--older-than", "0d")
    assert (code, "idle" in preview, "kept" in preview) == (1, True, False)
    assert "Removed 1." in run("cleanup", "--older-than", "0d", "--yes")[1]
    assert "is kept as" in run("restore", tmp_path / "b.db")[1]
    assert "replaced-" in run("threads", "clear", "kept", "--user", "bo", "--yes")[2]
    assert run("threads", "show", "kept", "--user", "bo")[1] == ""
    assert "replaced-" in run("users", "erase", "bo", "--yes")[1]
    assert run("users", "list")[1] == ""
    assert "2 threads" in run("users", "import", tmp_path / "bo.json", "--tenant", "school")[1]
    assert run("users", "list")[1] == "school\tbo\n"

    monkeypatch.setenv("THREADGLASS_DATABASE", "postgresql://127.0.0.1:1/none")
    assert "pg_dump" in run("backup", tmp_path / "c.db")[2]
