import re

import pytest
from playwright.sync_api import expect

from threadglass.agent.exercises.exercise import all_exercises
from threadglass.agent.exercises.student_folder import remember_folder, write_starters
from threadglass.agent.lessons.lesson import all_lessons

from .test_class import download, invitation, sign_in

EXERCISES = all_exercises()


def choices(tab):
    return tab.page.locator(".st-key-question .stButton button")


def test_a_lesson_keeps_its_place_and_progress_until_reset(app, visit):
    tab = visit(app, "/lessons?lesson=thread-isolation&user=sam")
    tab.choose("Model", "plain")
    expect(tab.page).to_have_url(re.compile("model=plain"))
    tab.idle()
    tab.shows('say("green", user_id="bob", thread_id="work")')
    tab.click("['green']")
    tab.shows("You predicted:")
    expect(tab.page.get_by_test_id("stGraphVizChart")).to_contain_text("home")
    tab.page.get_by_role("tab", name="Details").click()
    tab.shows("[ai] You said: red")
    tab.page.reload()
    for step in (2, 3):
        tab.shows(f"Step {step} of 3")
        tab.idle()
        tab.click("['green']")
    tab.shows("1 of 12 lessons done")
    tab.shows("Exercise 5: Whose thread")
    tab.click("Reset")
    tab.shows("Step 1 of 3")
    tab.shows("1 of 12 lessons done")


@pytest.mark.slow
def test_on_a_projector_every_question_is_in_view_with_its_choices(app, visit):
    tab = visit(app, "/lessons")
    tab.page.set_viewport_size({"width": 1280, "height": 720})
    for name, lesson in all_lessons().items():
        tab.page.goto(f"{app.url}/lessons?lesson={name}")
        for number in range(1, len(lesson.steps) + 1):
            expect(tab.page.get_by_text(f"Step {number} of 3")).to_be_in_viewport()
            tab.idle()
            expect(choices(tab).last).to_be_in_viewport(ratio=1)
            choices(tab).last.click()
        tab.shows("Now write it yourself")


def test_an_exercise_from_its_first_file_to_the_chat(serve, visit, tmp_path):
    tab = visit(serve(environment={"HOME": str(tmp_path)}), "/lessons?exercise=store&user=sam")
    tab.click("Write the files")
    tab.shows("The fact is not in the graph's store.")
    tab.lacks("Hint 1.")
    tab.click("Show hint 1 of 3")
    tab.shows("Hint 1.")
    tab.lacks("Hint 2.")

    file = tmp_path / "threadglass-exercises/10_store.py"
    file.write_text("raise ValueError('![x](/leak) **bold** :red[x]')")
    tab.shows("Line 1 failed with ValueError: ![x](/leak) **bold** :red[x]")
    file.write_text(EXERCISES["store"].solution)
    tab.shows("All checks pass.")
    tab.shows("1 of 23 exercises pass")
    assert '"store": {\n   "passed": 3' in download(tab, "Report to hand in").path().read_text()

    tab.page.get_by_role("link", name="Open in the chat").click()
    tab.ask("My name is Sam")
    expect(tab.page.locator(".st-key-diagram")).to_contain_text("remember")
    tab.click("New thread")
    expect(tab.messages).to_have_count(0)
    tab.ask("What is my name?")
    tab.shows("From the system prompt: your name is Sam")
    tab.go("Memory")
    tab.shows("The graph's store")
    tab.shows("My name is Sam")
    tab.go("Back to the exercise")
    tab.shows("All checks pass.")
    tab.go("Chat")
    tab.shows("See what an agent remembers")


def test_a_shared_server_runs_no_exercise(serve, visit, home, tmp_path):
    write_starters(folder := tmp_path / "work", EXERCISES.values())
    (folder / "01_state.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    remember_folder(home, folder)
    tab = visit(app := serve("--share"), "/lessons?exercise=state")
    sign_in(tab, invitation(app)[0], "Sam", "open sesame")
    tab.shows("This server runs nobody's code")
    tab.page.goto(f"{app.url}/?exercise=state")
    tab.shows("See what an agent remembers")
    assert not (tmp_path / "ran").exists()
