"""The routes of the organiser's page."""

import shutil
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request
from pydantic import Field
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, JSONResponse, Response

from arena.contest.check_queue import Checks
from arena.contest.contest import LINKS, Contest
from arena.contest.enrolment import off_roster
from arena.contest.info import read_moment
from arena.contest.ladder import Ladder
from arena.contest.sign_in import ORGANISER, SignIn, bearer
from arena.contest.store import PASSED, WAITING, Participant, Version, number_in_play, plays_for
from arena.errors import InputError
from arena.store.folder import AUDIT, PAGE
from arena.text import count
from arena.web.server import Body, download, page

# These pages hold their own style and script. The sandbox keeps them from acting as the organiser.
WHOLE_PAGE_POLICY = (
    "sandbox allow-scripts; default-src 'none'; style-src 'unsafe-inline'; "
    "script-src 'unsafe-inline'; frame-ancestors 'none'"
)


class NewStudent(Body):
    """A request to add a student who is not on the roster."""

    name: str = Field(max_length=200)
    id: str = Field(default="", max_length=200)


class Extension(Body):
    """A request to set a student's deadline: a time with its zone, or None for the usual one."""

    deadline: str | None


class Withdrawal(Body):
    """A request to withdraw a student's entry, or with False to bring it back."""

    withdrawn: bool


def organiser_routes(
    contest: Contest, checks: Checks, ladder: Ladder, sign_in: SignIn
) -> APIRouter:
    router, store = APIRouter(), contest.store
    private = APIRouter(prefix="/api/organiser", dependencies=[Depends(sign_in.organiser)])

    def find(number: int) -> Participant:
        with store.reading() as records:
            for student in records.students(number) if 0 < number < 2**31 else ():
                return student
        raise HTTPException(404, "There is no such student.")

    Named = Annotated[Participant, Depends(find)]

    def row(
        student: Participant, team: list[Participant], versions: list[Version], run: int
    ) -> Any:
        ranked = [v.standing for v in versions if v.standing and v.standing["run"] == run]
        last = versions[-1] if versions else None
        fault = ""
        if last and last.status not in (PASSED, WAITING):
            fault = f"version {last.number} {last.status}"
        elif ranked and ranked[0]["forfeits"]:
            fault = f"forfeited {count(ranked[0]['forfeits'], 'match')}"
        shown = {key: getattr(student, key) for key in ("number", "id", "name")}
        return shown | {
            "alias": plays_for(team, versions).alias,
            "teammates": [each.name for each in team if each is not student],
            "withdrawn": student.withdrawn,
            "deadline": student.deadline,
            "versions": len(versions),
            "uploaded": last and last.time,
            "current": number_in_play(versions),
            "standing": ranked[0] if ranked else None,
            "fault": fault,
        }

    @router.get("/organiser")
    def own_page() -> Response:
        return page("arena.contest", "contest/organiser.html", info=contest.info)

    @private.post("/sign-in")
    def trade_token(request: Request) -> Response:
        return sign_in.with_cookie(request, ORGANISER, bearer(request))

    @private.post("/sign-out")
    def sign_out(request: Request) -> Response:
        return sign_in.with_cookie(request, ORGANISER, "")

    @private.get("")
    def state() -> Response:
        with store.reading() as records:
            runs, students, teams = records.runs(), records.students(), records.teams()
            last, by_number = runs[-1] if runs else None, {s.number: s for s in students}
            names, uploads = {s.number: s.name for s in students}, records.versions_by_student()
            running = [*checks.running.values()]
            queue = [
                {"name": names[each.student], "version": each.number, "running": each in running}
                for each in checks.in_turn(records.versions(status=WAITING))
            ]
            run = last.number if last else 0
            rows = [
                row(student, [by_number[each] for each in teams.get(n, [n])], uploads[n], run)
                for n, student in by_number.items()
            ]
            closes = contest.closes(records)
        unlisted = {each.number for each in off_roster(students, contest.terms.roster)}
        rows = [each | {"unlisted": each["number"] in unlisted} for each in rows]
        troubles = [contest.unsafe, contest.trouble, checks.trouble]
        troubles += [
            ladder.trouble and f"The ladder could not run, and will try again: {ladder.trouble}"
        ]
        return JSONResponse(
            {
                "students": rows,
                "queue": queue,
                "troubles": [*filter(None, troubles)],
                "deadline": contest.terms.deadline,
                "closes": closes,
                "last_run": last and last._asdict() | {"folder": str(ladder.folder_of(last))},
                "playing_since": ladder.playing_since,
                "due": ladder.due,
                "auditing": ladder.wants_audit,
                "audit": ladder.audit_state,
                "has_audit": (contest.folder / AUDIT).is_file(),
                "free_mb": shutil.disk_usage(contest.folder).free // 2**20,
            }
        )

    @private.get("/students/{number}")
    def details(student: Named) -> Response:
        with store.reading() as records:
            versions = [
                {"number": each.number, "time": each.time, "file": each.file, "status": each.status}
                | {"verdict": records.verdict(each.id)}
                for each in reversed(records.versions(student.number))
            ]
            own = records.last_run_of(student.number)
        log = own["log"] if own else ""
        return JSONResponse({"link": contest.link(student), "versions": versions, "log": log})

    @private.post("/students")
    def add_student(student: NewStudent) -> Response:
        return JSONResponse({"number": contest.add_student(student.id, student.name)}, 201)

    @private.post("/students/{number}/link")
    def replace_link(student: Named) -> Response:
        contest.replace_link(student.number)
        return JSONResponse({})

    @private.post("/students/{number}/deadline")
    def extend(student: Named, extension: Extension) -> Response:
        given = extension.deadline
        contest.extend(student.number, None if given is None else read_moment(given))
        return JSONResponse({})

    @private.post("/students/{number}/withdrawn")
    def withdraw(student: Named, withdrawal: Withdrawal) -> Response:
        contest.withdraw(student.number, withdrawal.withdrawn)
        return JSONResponse({})

    @private.post("/link")
    def replace_own_link(request: Request) -> Response:
        return sign_in.with_cookie(request, ORGANISER, contest.replace_own_link())

    @private.get("/links.csv")
    def links() -> Response:
        return download(contest.links_csv(), LINKS)

    @private.post("/audit")
    def ask_for_audit() -> Response:
        if contest.unsafe:
            raise HTTPException(503, contest.unsafe)
        last_folder()
        ladder.ask_for_audit()
        return JSONResponse({})

    @private.get("/audit")
    def audit() -> Response:
        return _whole_page(contest.folder / AUDIT)

    @private.get("/report")
    def report() -> Response:
        return _whole_page(last_folder() / PAGE)

    def last_folder() -> Path:
        with store.reading() as records:
            if runs := records.runs():
                return ladder.folder_of(runs[-1])
        raise InputError("The ladder has not run yet.")

    router.include_router(private)
    return router


def _whole_page(path: Path) -> Response:
    if not path.is_file():
        raise HTTPException(404, f"There is no {path.name} yet.")
    return HTMLResponse(path.read_bytes(), headers={"content-security-policy": WHOLE_PAGE_POLICY})
