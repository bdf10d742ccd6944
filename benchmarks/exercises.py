"""How soon an exercise is checked, against just running its file.

python -m benchmarks.exercises
"""

import shutil

from tests.support.app import python
from threadglass.agent.exercises.checker import Checker
from threadglass.agent.exercises.exercise import all_exercises
from threadglass.agent.exercises.student_folder import write_starters

from .setting import instant_model, median_seconds, scratch, seconds

FOLDERS = 10


def main():
    exercises = all_exercises()
    with instant_model() as ollama, scratch(ollama.url) as folder, Checker() as checker:
        write_starters(work := folder / "class/0", exercises.values(), solved=True)

        def after_a_save(name):
            (file := work / exercises[name].file_name).touch()
            assert checker.check(exercises[name], file).result().passed

        def command(target):
            python("-m", "agent", "exercises", "check", target, check=True)

        rows = {
            f"A save of `{name}`": median_seconds(lambda name=name: after_a_save(name))
            for name in ("tools", "agent")
        }
        rows["The command, on all exercises"] = median_seconds(lambda: command(work), 3)
        for number in range(1, FOLDERS):
            shutil.copytree(work, work.with_name(str(number)))
        rows[f"The command, on {FOLDERS} handed-in folders"] = seconds(lambda: command(work.parent))
        program = (work / exercises["tools"].file_name).read_text()
        plain = median_seconds(lambda: python("-c", program, check=True))
    print(f"| | Seconds | Ratio to running one file, {plain:.1f} s |\n| --- | --- | --- |")
    for name, taken in rows.items():
        print(f"| {name} | {taken:.2f} | {taken / plain:.2f} |")


if __name__ == "__main__":
    main()
