import re
from contextlib import closing

from threadglass.agent import APP_FOLDER
from threadglass.agent.exercises.checker import Checker
from threadglass.agent.exercises.exercise import all_exercises
from threadglass.agent.isolation.check import check_app
from threadglass.agent.isolation.scenario import read_scenario
from threadglass.agent.lessons.attempt import Attempt
from threadglass.agent.lessons.lesson import all_lessons
from threadglass.agent.memory.files.formats import read_entries
from threadglass.agent.settings import Settings, load_settings
from threadglass.agent.tools import TOOLS

from .support.app import python
from .support.fake_ollama import call
from .support.other_app import other_app
from .support.reading import results, texts


def blocks(page, language):
    text = (APP_FOLDER / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_api_examples_run(capsys):
    exec("\n".join(blocks("api.md", "python")), {})
    assert "12*7 = 84" in capsys.readouterr().out


def test_the_examples_for_other_graphs_and_databases_run(tmp_path, capsys):
    assert python("-c", *blocks("your-graph.md", "python")).stdout.endswith("no.\n290\n")
    with other_app(file := tmp_path / "checkpoints.db") as say:
        say("t", "marzipan")
    exec(blocks("other-databases.md", "python")[0].replace(file.name, str(file)), {})
    assert "MARZIPAN" in capsys.readouterr().out


def test_the_memory_file_example_imports():
    [entry] = read_entries("example.json", blocks("memory.md", "json")[0].encode())
    assert entry.folder == ("preferences", "food")


def test_the_example_scenario_passes():
    scenario = read_scenario("example.toml", blocks("isolation.md", "toml")[0].encode())
    assert check_app(load_settings(ollama_model="practice"), scenarios=[scenario]).exit_code == 0


def test_the_example_for_a_test_suite_passes():
    [example] = blocks("checking-your-graph.md", "python")
    result = python("-c", f"{example}\ntest_memory_stays_with_its_owner()")
    assert (result.returncode, result.stderr) == (0, "")


def test_the_example_course_runs(tmp_path, capsys):
    files = "13_plain.py", "14_app.py", "checks/30_x.py", "starters/30_x.py"
    for name, text in zip(files, [*blocks("teaching.md", "python"), ""], strict=True):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    for lesson in [*all_lessons(tmp_path).values()][-2:]:
        with closing(Attempt(lesson, load_settings(ollama_model="practice"))) as attempt:
            assert attempt.run(0, "No").answer == lesson.steps[0].usual
    exercise, right = all_exercises(tmp_path)["x"], all_exercises()["chat"]
    with Checker() as checker:
        assert checker.check(exercise, right.course / "solutions" / right.file_name).result().passed
    exec(*blocks("course.md", "python"), {})
    assert "your name is Ada" in capsys.readouterr().out


def test_the_example_tool_is_called(thread, ollama, monkeypatch):
    names = {"__package__": "threadglass.agent.tools"}
    exec(blocks("architecture.md", "python")[0], names)
    monkeypatch.setitem(TOOLS, "count_words", names["count_words"])
    ollama.will(call("count_words", text="one two three"))
    thread.send("How many words?")
    assert texts(results(thread)) == ["The text has 3 words."]


def test_links_lead_somewhere():
    for page in [APP_FOLDER / "README.md", *APP_FOLDER.glob("docs/*.md")]:
        for file, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            assert (target := page.parent / file).exists(), (page.name, file)
            if anchor:
                assert f"# {anchor.replace('-', ' ')}\n" in target.read_text("utf-8").lower()


def test_every_setting_is_in_the_manual():
    manual = (APP_FOLDER / "docs/settings.md").read_text(encoding="utf-8")
    assert [name for name in Settings.model_fields if f"{name.upper()}`" not in manual] == []
