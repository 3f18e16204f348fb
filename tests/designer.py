"""A designer at the workbench's page, and the fixtures that seat one."""

import pytest
from playwright.sync_api import expect
from workbench import CHROMIUM, Server, browser, duel_in

import simulator as sim

IN_A_BROWSER = [
    pytest.mark.skipif(not CHROMIUM, reason="The workbench's page needs a browser. Put chromium on the PATH."),
    pytest.mark.xdist_group("browser"),
]
PATIENCE = 180_000  # Milliseconds. Nothing is timed here.
GAMES = 100_000
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def chromium():
    with browser() as own:
        yield own


class Designer:
    def __init__(self, page, server, game):
        self.page, self.server, self.game = page, server, game

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def tab(self, name):
        self.page.get_by_role("link", name=name, exact=True).click()

    def pick(self, menu, label):
        """In a menu whose labels are too long for the browser's own."""
        self.page.locator(f"#{menu} summary").click()
        self.page.locator(f"#{menu}").get_by_role("radio", name=label, exact=True).click()

    def slide(self, name, value):
        self.page.locator(f"#slide-{name}").fill(str(value))

    def sees(self, card, result):
        """The finding of a command, and not marked as old."""
        expect(self.page.locator(f"#{card} .dated:not(.old) .finding")).to_have_text(result.finding.split("\n"))

    def sees_run(self, **settings):
        self.sees("answer", sim.run(self.game, games=GAMES, **settings))
        expect(self.page.locator("#answer .subject")).to_contain_text(f"{GAMES:,} games")

    def download(self, name):
        with self.page.expect_download() as download:
            self.click(name)
        path = self.game.parent / "downloads" / download.value.suggested_filename
        download.value.save_as(path)
        return path


@pytest.fixture
def designer(chromium, tmp_path):
    game, faults = duel_in(tmp_path), []
    with Server(cwd=tmp_path) as server, chromium.new_context(viewport={"width": 1300, "height": 900}) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda own: own.url.startswith(("http://127.0.0.1:", "data:")) or faults.append(own))
        page.goto(server.address)
        page.get_by_role("button", name="duel.py").click()
        page.get_by_label("Games to play").select_option(label=f"{GAMES:,}")
        yield Designer(page, server, game)
        print(*page.locator(".state, #troubles").all_inner_texts(), server.stop(), sep="\n")  # Shown on a failure.
    assert not faults
