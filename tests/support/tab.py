"""One browser tab, in the words that a user would use."""

from contextlib import suppress
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

expect.set_options(timeout=20_000)


class Tab:
    def __init__(self, page, url):
        self.page, self.requests, self.errors = page, [], []
        page.set_default_timeout(20_000)
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("console", lambda note: note.type == "error" and self.errors.append(note.text))
        page.goto(url)
        self.messages = page.get_by_test_id("stChatMessageContent")
        self.box = page.get_by_test_id("stChatInputTextArea").first
        self.sidebar = page.get_by_test_id("stSidebar")
        self.dialog = page.get_by_role("dialog")

    @property
    def address(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))

    def send(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    def ask(self, text):
        """Send, and wait for the turn to end."""
        self.send(text)
        expect(self.messages.nth(-2)).to_contain_text(text[:15])
        self.idle()

    def idle(self):
        expect(self.button("Stop")).to_have_count(0)
        expect(self.page.get_by_test_id("stApp")).to_have_attribute(
            "data-test-script-state", "notRunning"
        )

    def button(self, label, within=None):
        return (
            (within or self.page)
            .get_by_role("button")
            .filter(has=self.page.get_by_text(label, exact=True))
        )

    def click(self, label, within=None):
        self.button(label, within).click()

    def open_thread(self, title):
        self.sidebar.get_by_role("button", name=title).click()

    def menu(self, name, item, nth=0):
        for _ in range(10):  # as with `choose`
            if not self.page.get_by_role("menu").is_visible():
                self.button(name).nth(nth).click()
            with suppress(PlaywrightTimeout):
                return self.page.get_by_role("menuitem", name=item).first.click(timeout=2000)
        raise AssertionError(f"{name} does not offer {item}")

    def turn_menu(self, turn, item):
        self.menu("Options", item, turn)

    def row(self, text):
        """The last row of the timeline that has this text."""
        self.page.locator(".st-key-timeline").get_by_role("button", name=text).last.click()

    def choose(self, label, option):
        field = self.page.get_by_role("combobox", name=label)
        for _ in range(10):  # the list closes if the page scrolls, as it does after a reply
            field.click()
            field.fill(option)
            with suppress(PlaywrightTimeout):
                return self.page.get_by_role("option", name=option).first.click(timeout=2000)
        raise AssertionError(f"{label} does not offer {option}")

    def close_dialog(self):
        self.dialog.get_by_role("button", name="Close").click()
        expect(self.dialog).to_have_count(0)
        self.idle()

    def switch(self, label):
        self.page.get_by_test_id("stCheckbox").get_by_text(label, exact=True).click()

    def go(self, page_name):
        self.sidebar.get_by_role("link", name=page_name).click()

    def shows(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def lacks(self, text):
        expect(self.page.get_by_text(text)).to_have_count(0)

    def chat_is(self, *texts):
        expect(self.messages).to_have_count(len(texts))
        expect(self.messages).to_contain_text(list(texts))
