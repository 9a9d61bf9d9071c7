"""What the server refuses."""

import errno
import io
import json
import socket
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from samples import DRAWING
from xagu.robot.editing import starter_text
from xagu.web.folder import Folder

pytestmark = pytest.mark.posix
RUN = {"robot": "kit", "planner": "flood", "maze": "tabletop", "sim": "ideal", "pace": 1e6}
DRAFT = {"size": [2, 1], "walls": "1" * 8, "start": [0, 0], "goal": [[1, 0]]}


def request(site, path, body=None, query=None, **headers):
    address = urlsplit(site.address)
    connection = HTTPConnection(address.netloc)
    target = f"{path}?{address.query if query is None else query}"
    data = None if body is None else json.dumps(body)
    connection.request("GET" if body is None else "POST", target, data, headers)
    response = connection.getresponse()
    return response.status, response.read().decode()


def test_only_the_servers_own_page_with_the_token_gets_in(site):
    address = urlsplit(site.address)
    assert address.hostname == "127.0.0.1"
    for path, body in ("/", None), ("/files", {}), ("/run", RUN):
        assert request(site, path, body, query="")[0] == 403
        assert request(site, path, body, query="token=%C3%A9")[0] == 403
        assert request(site, path, body, Host=f"example.test:{address.port}")[0] == 403
        assert request(site, path, body, Origin="http://example.test")[0] == 403
        assert request(site, path, body, Origin="null")[0] == 403
        assert request(site, path, body, Origin=f"http://{address.netloc}")[0] == 200
    with socket.socket() as other:  # which it could not take, if the server had every address
        other.bind(("127.0.0.2", address.port))


@pytest.mark.slow
def test_nothing_outside_the_folder_is_read_written_or_run(site):
    outside = site.folder.parent
    (outside / "maze.txt").write_text(DRAWING)
    (outside / "code.py").write_text("open(__file__ + '.ran', 'w')")
    (site.folder / "link").symlink_to(outside)
    (site.folder / "linked.txt").symlink_to(outside / "maze.txt")
    refused = "is not a name in the folder"
    for way in "../", f"{outside}/", "link/":
        asks = [
            ("/maze/open", {"name": f"{way}maze.txt"}),
            ("/maze/save", {"name": f"{way}new.txt", "draft": DRAFT}),
            ("/replay", {"name": f"{way}run.jsonl"}),
            ("/robot/text", {"name": f"{way}robot.toml"}),
            ("/run", RUN | {"planner": f"{way}code.py"}),
        ]
        assert [ask for ask in asks if refused not in request(site, *ask)[1]] == []
    assert refused in request(site, "/replay", {"name": "data:../../../maze.txt"})[1]
    assert "linked" not in request(site, "/files", {})[1]
    assert "must end in" in request(site, "/maze/save", {"name": "code.py", "draft": DRAFT})[1]
    assert "planner's" in request(site, "/maze/save", {"name": "a.py.txt", "draft": DRAFT})[1]
    spy = {"sim": None, "port": f"spy://loop://?file={outside}/spied"}
    assert "there is no port" in request(site, "/run", RUN | spy)[1]
    assert request(site, "/run", RUN | {"algorithm": "touch ran"})[0] == 400
    assert {path.name for path in outside.iterdir()} == {"club", "maze.txt", "code.py"}


def test_a_bad_request_gets_one_line(site):
    for path, body in [
        ("/maze/check", DRAFT | {"size": [10**6, 10**6]}),
        ("/maze/check", DRAFT | {"walls": "1"}),
        ("/maze/check", DRAFT | {"start": [5, 5]}),
        ("/maze/new", {"kind": "loops", "size": [0, -1], "seed": 0}),
        ("/maze/open", {"name": "a\0.txt"}),
        ("/maze/open", {"name": "a" * 5000 + ".txt"}),
        ("/lesson", DRAFT),
        ("/run", []),
    ]:
        status, words = request(site, path, body)
        assert (status, "\n" in words) == (400, False)
    assert request(site, "/files", {}, **{"Content-Length": str(2 << 20)})[0] == 413


def test_a_backup_is_not_written_through_a_dangling_link(site):
    outside, profile = site.folder.parent / "outside", starter_text("kit", "ours")
    for route, name, was, body in [
        ("/maze/save", "ours.txt", DRAWING, {"draft": DRAFT, "replace": True}),
        ("/robot/save", "ours.toml", profile, {"text": f"# New\n{profile}", "was": profile}),
    ]:
        (site.folder / name).write_text(was)
        (site.folder / f"{name}.bak").symlink_to(outside)
        assert request(site, route, body | {"name": name})[0] == 200
        assert not outside.exists()
        assert (site.folder / f"{name}.1.bak").read_text() == was


@pytest.fixture
def journals(tmp_path, monkeypatch, xagu):
    """Xagu's data folder, with one journal. The page's folder is the working one."""
    (folder := tmp_path / "data").mkdir()
    (tmp_path / "club").mkdir()
    monkeypatch.chdir(tmp_path / "club")
    monkeypatch.setattr("xagu.web.folder.journals_folder", lambda: folder)
    xagu("run", "tabletop", "--journal", folder / "run.jsonl")
    return folder


def test_a_dangling_link_is_left_out_of_past_runs(journals):
    for place in journals, Path():
        (place / "gone.jsonl").symlink_to("nowhere")
    assert [run["outcome"] for run in Folder(Path(), []).past_runs()] == ["Arrived"]


def test_files_that_another_program_has_locked_are_listed_and_not_as_damaged(journals, monkeypatch):
    class Locked(io.BytesIO):
        """As on Windows, where the file opens and each read of it fails."""

        def read(self, *size):
            raise PermissionError(errno.EACCES, "Permission denied")

        readline = read

    for name in "maze.csv", "ane.py":
        Path(name).touch()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", lambda *opening, **how: Locked())
        runs, files = Folder(Path(), []).past_runs(), Folder(Path(), []).listing()
    assert [run["outcome"] for run in runs] == ["In use"]
    assert files["mazes"]["own"] == ["maze.csv"]


def test_telemetry_is_no_maze_and_a_journal_is_listed_once(xagu, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("xagu.web.folder.journals_folder", lambda: tmp_path / "journals")
    (tmp_path / "journals").mkdir()
    xagu("run", "tabletop", "--journal", "journals/run.jsonl")
    assert xagu("report", "journals/run.jsonl", "run.csv").status == 0
    folder = Folder(tmp_path, [])
    assert folder.listing()["mazes"]["own"] == []
    assert [run["id"] for run in folder.past_runs()] == ["data:run.jsonl"]
