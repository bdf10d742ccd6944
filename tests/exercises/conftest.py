import pytest

from threadglass.agent.exercises.checker import Checker


@pytest.fixture(scope="module")
def checker():
    with Checker(seed=7) as checker:
        yield checker


@pytest.fixture
def check(checker, tmp_path):
    def run(exercise, program):
        file = tmp_path / exercise.file_name
        file.write_bytes(program if isinstance(program, bytes) else program.encode())
        checker.forget(file)
        return checker.check(exercise, file).result()

    return run
