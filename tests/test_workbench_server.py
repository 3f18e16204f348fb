"""The workbench's server, without a browser: what it refuses, and how it starts and ends."""

import base64
import gc
import http.client
import json
import socket
import tomllib
import traceback
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psutil
import pytest
from helpers import fairdice
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect
from workbench import DUEL, Server, duel_in

import simulator as sim
from simulator._workbench import saved_edits
from simulator._workbench.worker.__main__ import _authors_frames

pytestmark = pytest.mark.xdist_group("workbench")
STUDY = """
title = "A muddy duel"
game = "duel.py"
players = [2, 3]
games = 5000

[rules]
goal = 22

[rules.players.3]
mud = false

[[sweep]]
"horses.flash.pace" = [1, 2]

[targets]
seat_gap = { max = 0.5, max_increase = 0.1 }
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = duel_in(tmp_path_factory.mktemp("bench")).parent
    (folder / "study.toml").write_text(STUDY)
    (folder / "pyproject.toml").write_text("[project]")
    (folder / "script.py").write_text("open('was-run', 'w')")
    (folder / "other").mkdir()
    (folder / "other" / "game.py").write_text(f"open('was-run', 'w')\n{DUEL}")
    return folder


@pytest.fixture(scope="module")
def server(folder):
    with Server(cwd=folder) as server:
        yield server


def page_of(server, **options):
    return connect(f"{server.address.replace('http', 'ws')}live", proxy=None, max_size=None, **options)


def send(page, do, **content):
    page.send(json.dumps({"do": do, **content}))


def wait_for(page, topic, is_it=bool):
    while True:
        for name, content in json.loads(page.recv(timeout=120)):
            if name == topic and content and is_it(content):
                return content


def get(server, path=None, method="GET", **headers):
    address = urlsplit(server.address)
    connection = http.client.HTTPConnection(address.netloc, timeout=30)
    connection.request(method, (path or "{}").format(address.path), headers=headers)
    return connection.getresponse()


def test_it_answers_only_its_own_page_on_this_machine(server):
    listening = [
        link.laddr.ip for link in psutil.Process(server.process.pid).net_connections() if link.status == "LISTEN"
    ]
    assert listening == ["127.0.0.1"]
    assert get(server).status == get(server, "{}page.js").status == 200
    assert "default-src 'none'" in get(server).headers["Content-Security-Policy"]
    for path in ("/", "/page.js", "/wrong/", "/%C3%A4/"):
        assert get(server, path).status == 403
    assert get(server, Host="example.org").status == get(server, Origin="http://example.org").status == 403
    assert get(server, "{}../server.py").status == get(server, "{}%2e%2e/server.py").status == 404
    assert get(server, method="POST", **{"Content-Length": str(10**10)}).status == 413
    for origin in ("http://example.org", "null", "http://127.0.0.1:1"):
        with pytest.raises(InvalidStatus), page_of(server, origin=origin):
            pass
    with pytest.raises(InvalidStatus), connect(f"ws://{urlsplit(server.address).netloc}/wrong/live", proxy=None):
        pass


@pytest.mark.parametrize(
    "text",
    [
        "x" * 2_000_000,
        "[" * 100_000,
        b"\xff",
        '{"do": "open", "game": "script.py"}',
        '{"do": "start", "job": "no job", "details": {}}',
        '{"do": "open", "game": "other/game.py"}',
        '{"do": "edit", "stamp": "", "edits": {"goal": NaN}}',
        '{"do": "edit", "stamp": "", "edits": {"goal": {"rows": []}}}',
    ],
    ids=lambda text: repr(text[:60]),
)
def test_a_message_that_no_page_would_send_ends_that_connection_only(server, folder, text):
    with page_of(server) as page, pytest.raises(ConnectionClosed):
        send(page, "open", game="duel.py")
        page.send(text)
        wait_for(page, "nothing")
    with page_of(server) as page:
        games = wait_for(page, "state")["games"]
    assert [game["name"] for game in games] == ["duel.py", "study.toml", "kurnik", "tierarzt"]
    assert not (folder / "was-run").exists()


def test_no_file_that_a_request_names_is_read(server, folder):
    with page_of(server) as page:
        send(page, "open", game="duel.py")
        for edits, words in (
            ({"strategy": ["other/game.py:Steady"]}, "Unknown strategy 'other/game.py:Steady'"),
            ({"horses": "study.toml"}, "Unknown option 'horses'"),
            ({"strategy": "script.py"}, "Unknown strategy 'script.py'"),
            ({"out": "written.csv"}, "Unknown option 'out'"),
        ):
            send(page, "edit", edits=edits, stamp="")
            wait_for(page, "problem:preview", lambda problem, words=words: words in problem["message"])
        send(page, "edit", edits={}, stamp="")
        for name in ("strategy", "horses"):
            send(page, "start", job="ask", details={"question": "sweep", "vary": {name: "script.py"}})
            assert f"Unknown option '{name}'" in wait_for(page, "problem:sweep")["message"]
        send(page, "start", job="ask", details={"question": "playtests", "log": str(folder / "horses.csv")})
        assert "no longer in the game's folder" in wait_for(page, "problem:playtests")["message"]
    assert not (folder / "was-run").exists()


def test_a_study_opens_with_its_rules_and_is_taken_along_whole(server, folder, tmp_path):
    with page_of(server) as page:
        send(page, "open", game="study.toml")
        send(page, "edit", edits={"horses.dobbin.pace": 3}, stamp="paced")
        revision = wait_for(page, "state", lambda state: state["stamp"] == "paced")["revision"]
    with page_of(server) as page:
        answer = wait_for(page, "answer", lambda answer: answer["is_whole"] and answer["revision"] == revision)
        send(page, "start", job="download", details={"what": "study"})
        (tmp_path / "taken.toml").write_bytes(base64.b64decode(wait_for(page, "download")["content"]))
    expected = sim.run(folder / "study.toml", rules={"horses.dobbin.pace": 3})
    assert answer["screen"]["finding"] == [expected.finding] == [sim.run(tmp_path / "taken.toml").finding]
    taken, original = tomllib.loads((tmp_path / "taken.toml").read_text()), tomllib.loads(STUDY)
    assert all(taken[key] == original[key] for key in ("title", "players", "games", "sweep", "targets"))
    assert taken["rules"]["players"] == {"3": {"mud": False}}


def test_a_baseline_that_cannot_be_played_does_not_cost_the_answer(server):
    with page_of(server) as page:
        send(page, "open", game="duel.py")
        send(page, "pin", baseline={"renamed": 3})
        assert "unpin it. Unknown option 'renamed'" in wait_for(page, "problem:refine")["message"]
    with page_of(server) as page:
        wait_for(page, "answer", lambda answer: answer["is_whole"])
        send(page, "pin", baseline=None)


def test_edits_in_their_first_format_are_read(tmp_path):
    game = str(tmp_path / "game.py")
    saved_edits.write(game, saved_edits.SavedEdits())
    saved_edits._path(game).write_text(
        '{"format": 1, "game": "game.py", "edits": {"goal": 7}, "baseline": {"players": 3}}'
    )
    assert saved_edits.read(game) == saved_edits.SavedEdits({"goal": 7}, {"players": 3})
    saved_edits._path(game).write_text('{"format": 1, "ed')
    assert saved_edits.read(game) == saved_edits.SavedEdits()


def test_no_garbage_is_collected_while_a_worker_looks_where_its_game_is():
    collecting_in, thresholds = set(), gc.get_threshold()

    def note(phase, details):
        collecting_in.update(frame.f_code.co_name for frame, _ in traceback.walk_stack(None))

    with ThreadPoolExecutor(1) as pulse:
        gc.callbacks.append(note)
        gc.set_threshold(1)
        try:
            frames = pulse.submit(_authors_frames).result()
            assert gc.get_threshold() == (1, *thresholds[1:])
        finally:
            gc.set_threshold(*thresholds)
            gc.callbacks.remove(note)
    assert frames[0].f_code.co_filename == __file__
    assert collecting_in and "_authors_frames" not in collecting_in


def test_a_bad_start_gets_one_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: it is in use" in fairdice("open", "--port", port, status=2).stderr
    assert "Did you mean 'kurnik'" in fairdice("open", "kurnick", status=2).stderr
    assert "There is no file 'gone.py'" in fairdice("open", "gone.py", status=2).stderr


@pytest.mark.parametrize("is_killed", [False, True])
def test_no_process_outlives_the_server_even_if_a_game_hangs(tmp_path, is_killed):
    (tmp_path / "hangs.py").write_text("print('a line')\nwhile True: pass")
    with Server("hangs.py", cwd=tmp_path) as server, page_of(server) as page:
        wait_for(page, "status:preview", lambda status: status["doing"])
        workers = server.processes()[1:]
        if is_killed:
            server.process.kill()
        else:
            assert "Traceback" not in server.stop()
    _, left = psutil.wait_procs(workers, timeout=5)
    assert workers and all(worker.status() == psutil.STATUS_ZOMBIE for worker in left)


def test_the_page_is_served_whatever_the_system_calls_its_files(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import mimetypes\nmimetypes.add_type('text/plain', '.js')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with Server(cwd=tmp_path) as server:
        assert get(server, "{}page.js").headers["content-type"].startswith("text/javascript")
