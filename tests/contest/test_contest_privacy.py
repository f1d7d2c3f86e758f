"""A contest's links, code and seeds reach nobody but their owners."""

import pytest

from arena import InputError
from arena.config.load import Config
from tests.contest.live import Holder, confined, contest_config, live
from tests.helpers import run


@pytest.fixture
def contest():
    with live(contest_config(), checkers=0) as contest:
        yield contest


@confined
def test_a_versions_number_gives_each_student_their_own_file(contest):
    ann, bo, nobody = contest.students
    ann.upload(b"# Ann's")
    bo.upload(b"# Bo's")
    assert [each.get("/api/me/versions/1").text for each in (ann, bo)] == ["# Ann's", "# Bo's"]
    assert nobody.get("/api/me/versions/1").status_code == 404


def test_wrong_links_are_slowed_down_and_right_ones_are_not(contest):
    stranger = Holder(f"{contest.url}/me#wrong")
    assert any(stranger.get("/api/me").status_code == 429 for _ in range(150))
    assert contest.students[0].get("/api/me").status_code == 200


@pytest.mark.posix
def test_other_users_of_the_machine_cannot_enter_the_folder(contest):
    assert contest.folder.stat().st_mode & 0o077 == 0


def test_a_page_that_quotes_students_code_cannot_act_as_the_organiser(contest):
    (contest.folder / "audit.html").write_text("<p>Audit")
    policy = contest.organiser.get("/api/organiser/audit").headers["content-security-policy"]
    assert "sandbox" in policy and "allow-same-origin" not in policy


def test_a_contest_does_not_take_the_seed_of_a_result():
    run(["fixed", "cycle"], out="out")
    with pytest.raises(InputError, match="Remove seed_of"):
        Config(contest_config(seed_of="out")).contest()
