import re

from agent.memory.files import read_entries
from agent.settings import APP_FOLDER, Settings


def blocks(page, language):
    text = (APP_FOLDER / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_api_examples_run(capsys):
    exec("\n".join(blocks("api.md", "python")), {})
    assert "12*7 = 84" in capsys.readouterr().out


def test_the_memory_file_example_imports():
    [entry] = read_entries("example.json", blocks("memory.md", "json")[0].encode())
    assert entry.folder == ("preferences", "food")


def test_every_setting_is_in_the_manual():
    manual = (APP_FOLDER / "docs/settings.md").read_text(encoding="utf-8")
    assert [name for name in Settings.model_fields if f"{name.upper()}`" not in manual] == []
