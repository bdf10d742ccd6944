import csv
import io
from concurrent.futures import ThreadPoolExecutor

import pytest

from threadglass import ConflictError, InputError, NotFoundError, RateError, ThreadglassError
from threadglass.agent.classroom.attempt_limit import LIMITS
from threadglass.agent.classroom.roster import count_predictions, roster, roster_csv
from threadglass.agent.classroom.sign_in import SignIns
from threadglass.agent.exercises.exercise import all_exercises
from threadglass.agent.exercises.hand_in import hand_in, handed_in
from threadglass.agent.exercises.outcome import Outcome
from threadglass.agent.exercises.report import make_report
from threadglass.agent.lessons.lesson import all_lessons
from threadglass.agent.lessons.progress import record_step, steps_done
from threadglass.agent.upkeep.user_file import export_user, import_user, read_user

from ..support.backends import SHARED

pytestmark = SHARED


@pytest.fixture
def door(workspace):
    return SignIns(workspace)


def join(door, name="Sam", passcode="correct horse", code=None, address="a", earlier=""):
    code = code or door.classes.current().code
    return door.admit_student(code, name, passcode, address=address, earlier=earlier)


def test_a_name_belongs_to_its_passcode_and_neither_secret_is_stored(door, open_workspace):
    token = join(door, passcode="crème brûlée")
    typed = f" {door.classes.current().code.lower().replace('-', ' ')} "
    again = join(door, " sam ", "cre\u0300me bru\u0302le\u0301e", code=typed)
    assert door.who(token) == SignIns(open_workspace()).who(again)
    with pytest.raises(InputError, match="not its passcode"):
        join(door)
    with pytest.raises(InputError, match="at least 6"):
        join(door, "Kim", "short")
    with door._catalogue.connect() as db:
        stored = str(
            [db.exec_driver_sql(f"SELECT * FROM {t}").all() for t in ("students", "sign_ins")]
        )
    assert "$argon2id$" in stored
    assert not any(secret in stored for secret in ("brûlée", token, again))
    door.sign_out(token)
    assert (door.who(token), door.who(""), door.who(again).student.name) == (None, None, "Sam")


def test_no_student_gets_a_profile_that_was_there_before(workspace, door):
    workspace.user("owner", "class-1").memories.add("private")
    workspace.user("owner").memories.add("private")
    group = door.classes.current()
    student = door.who(join(door, "owner")).student
    assert (group.name, door.students.user(student).memories.list()) == ("class-2", [])
    workspace.user("notes", group.name).create()
    for name in ("Notes", "teacher", "tea\u200bcher"):
        with pytest.raises(ConflictError, match="taken"):
            join(door, name)
    for name in ("Class-1", "default", "threadglass-demo"):
        with pytest.raises(ConflictError, match="taken"):
            door.classes.start(name)


def test_of_two_who_take_one_name_at_once_one_gets_it(door):
    def attempt(passcode):
        try:
            return join(door, passcode=passcode)
        except ThreadglassError:
            return None

    with ThreadPoolExecutor(3) as pool:
        assert sum(map(bool, pool.map(attempt, ["first one", "second one", "third one"]))) == 1
        assert all(pool.map(lambda _: join(door, "Kim"), range(2)))  # a double click
    assert len(door.classes.all()) == 1


def test_guesses_are_limited_and_a_reset_lets_the_student_back_in(door):
    token = join(door)
    guesses = {
        lambda n: join(door, passcode=f"guess {n}"): 10,
        lambda n: join(door, f"Kim {n}", code="WRONG", address="b"): 60,
        lambda n: door.admit_teacher(f"guess {n}", address="b"): 10,
    }
    for guess, allowed in guesses.items():
        for number in range(allowed + 1):
            with pytest.raises(InputError) as refusal:
                guess(number)
            assert isinstance(refusal.value, RateError) == (number == allowed)
    with pytest.raises(RateError):
        join(door)
    # Sam is locked out neither at another address, nor in the browser that they used before.
    assert door.who(join(door, address="c")).student.name == "Sam"
    token = join(door, earlier=token)
    assert all(door.admit_teacher(door.secret, address="a") for _ in range(12))

    passcode = door.reset_passcode(door.who(token).student)
    assert (door.who(token), "passcode was changed" in door.why_not(token).reason) == (None, True)
    with pytest.raises(InputError, match="not its passcode"):
        join(door)
    assert door.who(join(door, passcode=passcode)).student.name == "Sam"


def test_a_new_class_a_new_secret_and_erasing_sign_people_out(door, open_workspace):
    first, sam = door.classes.current(), join(door)
    teacher = door.admit_teacher(door.secret.lower(), address="a")
    door.students.user(door.who(sam).student).memories.add("I keep bees")
    door.classes.start("Tuesday")
    assert (door.who(sam), door.who(teacher).student) == (None, None)
    with pytest.raises(InputError, match="class code"):
        join(door, code=first.code)
    namesake = door.who(join(door, passcode="another one")).student
    assert (namesake.tenant, door.students.user(namesake).memories.list()) == ("Tuesday", [])
    door.classes.reopen(first.name)
    assert (door.who(sam), "closed your class" in door.why_not(sam).reason) == (None, True)
    door.students.user(door.who(sam := join(door)).student).erase()
    assert (door.who(sam), "erased" in door.why_not(sam).reason) == (None, True)
    SignIns(open_workspace(teacher_secret="a different secret"))
    assert (door.who(teacher), door.why_not(teacher).was_teacher) == (None, True)


def test_signing_in_again_ends_the_browsers_last_sign_in(door):
    sam = join(door)
    teacher = door.admit_teacher(door.secret, address="a", earlier=sam)
    kim = join(door, "Kim", earlier=teacher)
    assert (door.who(sam), door.who(teacher), door.who(kim).student.name) == (None, None, "Kim")


def test_guesses_from_many_addresses_are_limited_too(monkeypatch, workspace):
    monkeypatch.setitem(LIMITS, "name", 2)
    token = join(door := SignIns(workspace))
    for address, refusal in (("1", "not its"), ("2", "not its"), ("3", "Too many")):
        with pytest.raises(InputError, match=refusal):
            join(door, passcode="a guess", address=address)
    assert join(door, earlier=token)


def test_the_roster_and_its_csv(door):
    student = door.who(join(door, "=HYPERLINK(1)")).student
    record_step(door.students.user(student), "reducers", 0, foresaw=True)
    join(door, "Kim")
    standings = roster(door.students, door.classes.current())
    assert [(each.is_here, each.predictions) for each in standings] == [(True, [True]), (True, [])]
    header, first, _ = csv.reader(
        io.StringIO(roster_csv(standings, all_lessons(), all_exercises()))
    )
    assert (first[0], first[2:6], header[5][:8]) == (
        "'=HYPERLINK(1)",
        ["0", "1", "1", "1"],
        "reducers",
    )


def test_predictions_are_counted_and_reports_are_marked_as_self_reported(door, workspace):
    sam, kim, lee = (door.students.user(door.who(join(door, n)).student) for n in ("S", "K", "L"))
    for user, choice in [(sam, "10"), (kim, "12"), (lee, "12"), (lee, "10")]:
        record_step(user, "store", 1, foresaw=choice == "10", prediction=choice)
    marks = {"state": Outcome({"a": None}), "chat": Outcome({"a": None, "b": "No."})}
    hand_in(sam, make_report(marks | {"made-up": marks["state"]}))
    standings = roster(door.students, door.classes.current())
    assert count_predictions(standings, "store", 1) == {"10": 1, "12": 2}
    table = csv.DictReader(io.StringIO(roster_csv(standings, all_lessons(), all_exercises())[1:]))
    rows = {row["name"]: row for row in table}
    assert rows["S"]["place"] == "In lesson 6, at step 3"
    assert [rows[n]["exercises passed (self-reported)"] for n in "SK"] == ["1", ""]
    assert rows["S"]["exercise chat (self-reported)"] == "1 of 2"

    import_user(moved := workspace.user("moved"), read_user(export_user(sam).encode()))
    assert (handed_in(moved), steps_done(moved)[0].prediction) == (handed_in(sam), "10")


def test_an_erased_student_stays_gone_until_imported_and_given_a_passcode(workspace, door):
    in_the_tab = door.students.user(door.who(join(door)).student)
    in_the_tab.thread("t").send("hello")
    file = read_user(export_user(in_the_tab).encode())
    workspace.user("Sam", "class-1").erase()
    for write in (lambda: in_the_tab.memories.add("x"), lambda: in_the_tab.thread("t").send("x")):
        with pytest.raises(NotFoundError):
            write()
    assert workspace.users("class-1") == workspace.store.search(()) == []

    import_user(workspace.user("Sam", "moved"), file)
    group = door.classes.reopen("moved")
    with pytest.raises(ConflictError, match="taken"):
        join(door)
    assert door.students.without_passcode(group) == ["Sam"]
    sam = door.who(join(door, passcode=door.students.give_passcode(group, "Sam"))).student
    assert len(door.students.user(sam).thread("t").messages()) == 2
    with pytest.raises(NotFoundError):
        door.classes.reopen("default")
