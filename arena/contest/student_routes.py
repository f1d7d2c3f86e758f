"""The routes of a student's own page, and of `arena submit`."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse, Response

from arena.contest.check_queue import Checks
from arena.contest.contest import Contest, upload_name
from arena.contest.earlier_matches import earlier_reel
from arena.contest.packing import without_outputs
from arena.contest.sign_in import STUDENT, SignIn, bearer
from arena.contest.store import WAITING, Participant, Records, Version, number_in_play, plays_for
from arena.course.kit import AGENT, zip_kit
from arena.errors import InputError
from arena.text import one_line
from arena.uploads.place import MAX_SUBMISSION_FILES, MAX_SUBMISSION_MB
from arena.web.rate import RateLimit
from arena.web.server import Body, download, page

UPLOAD_PATH, MAX_UPLOAD = "/api/me/versions", MAX_SUBMISSION_MB * 2**20
MOST_ARRIVING = 25 * MAX_UPLOAD  # bytes, of all uploads that are on their way
FULL_VERDICTS = 30  # newest versions listed with a whole verdict; the rest show its last line


class VersionRequest(Body):
    """The version that is to play."""

    version: int


def student_routes(contest: Contest, checks: Checks, sign_in: SignIn) -> APIRouter:
    router, store = APIRouter(), contest.store
    Me = Annotated[Participant, Depends(sign_in.student)]
    zipped_kit = zip_kit(contest.info.kit)
    changes = RateLimit(0.2, 30, "uploads and changes")
    arriving: dict[int, int] = {}  # by student; only the event loop's thread touches it

    def describe(records: Records, version: Version, full: bool) -> dict[str, Any]:
        verdict = records.verdict(version.id)
        shown = {key: getattr(version, key) for key in ("number", "time", "file", "size")}
        shown |= {"status": version.status, "standing": version.standing}
        shown["late"] = contest.terms.is_late(version.time, version.extended)
        shown["verdict"] = verdict if full else one_line(verdict.rpartition("\n")[2])
        if version.status == WAITING and version not in [*checks.running.values()]:
            shown["ahead"] = checks.in_turn(records.versions(status=WAITING)).index(version)
        return shown

    def require_upload(student: Participant) -> None:
        with store.reading() as records:
            contest.require_upload(records, student.number)

    @router.get("/me")
    def own_page() -> Response:
        limits = {"megabytes": MAX_SUBMISSION_MB, "files": MAX_SUBMISSION_FILES}
        return page("arena.contest", "contest/student.html", info=contest.info, **limits)

    @router.get("/api/me/kit/{name}")
    def kit_file(student: Me, name: str) -> Response:
        """Send the zipped kit, or its starter. It has the teacher's files, so is not public."""
        if name == AGENT:
            return download(contest.info.kit[AGENT], AGENT)
        return download(zipped_kit, "kit.zip")

    @router.post("/api/me/sign-in")
    def trade_token(request: Request, student: Me) -> Response:
        return sign_in.with_cookie(request, STUDENT, bearer(request) and student.token)

    @router.get("/api/alias")
    def own_alias(request: Request) -> Response:
        """Tell the board which line to mark as the visitor's. A stranger has none."""
        try:
            student = sign_in.student(request)
        except HTTPException:
            return JSONResponse({"alias": None})
        with store.reading() as records:
            team, versions = records.members(student.number), records.versions(student.number)
        return JSONResponse({"alias": plays_for(team, versions).alias})

    @router.post("/api/me/sign-out")
    def sign_out(request: Request, student: Me) -> Response:
        return sign_in.with_cookie(request, STUDENT, "")

    @router.get("/api/me")
    def state(student: Me) -> Response:
        with store.reading() as records:
            versions, refusal = records.versions(student.number), None
            team = records.members(student.number)
            try:
                contest.require_upload(records, student.number)
            except HTTPException as error:
                refusal = error
            return JSONResponse(
                {
                    "name": student.name,
                    "alias": student.alias,
                    "board_alias": plays_for(team, versions).alias,
                    "teammates": [each.name for each in team if each.number != student.number],
                    "due": None if any(each.deadline for each in team) else contest.terms.due,
                    "picked": any(each.picked for each in versions),
                    "run": records.last_run(),
                    "final": records.is_final(),
                    "deadline": contest.deadline_of(student),
                    "closes": contest.closes(records),
                    "refusal": refusal and refusal.detail,
                    "closed": bool(refusal and refusal.status_code != 429),
                    "uploads_left": contest.uploads_left(records, student)[0],
                    "most_bytes": MAX_UPLOAD,
                    "current": None if student.withdrawn else number_in_play(versions),
                    "versions": [
                        describe(records, version, place < FULL_VERDICTS)
                        for place, version in enumerate(reversed(versions))
                    ],
                }
            )

    @router.get("/api/me/last-run")
    def last_run(student: Me) -> Response:
        with store.reading() as records:
            own, board = records.last_run_of(student.number), records.get("board", {})
        if own and isinstance(own["matches"], list):
            own["matches"] = earlier_reel(own["matches"])
        return JSONResponse(
            {"own": own} | {key: board.get(key, []) for key in ("house", "teachers")}
        )

    @router.post(UPLOAD_PATH)
    async def upload(request: Request, student: Me, file: str = "", main: str = "") -> Response:
        """Store the request's body as a version.

        All that can refuse an upload is checked before the body is read.
        """
        name, size = upload_name(file), int(request.headers.get("content-length", MAX_UPLOAD))
        await run_in_threadpool(require_upload, student)
        changes.spend(student.number)
        if student.number in arriving:
            raise HTTPException(429, "Another upload of yours is still on its way. Wait for it.")
        if sum(arriving.values()) + size > MOST_ARRIVING:
            raise HTTPException(503, "The server is busy with uploads. Try again in a minute.")
        arriving[student.number] = size
        try:
            if not (data := await request.body()):
                raise InputError(f"{name} is empty. Save it, and upload it again.")
            name, main, data = await run_in_threadpool(without_outputs, name, one_line(main), data)
            arguments = student.number, upload_name(name), main, data
            return JSONResponse(
                {"version": await run_in_threadpool(contest.upload, *arguments)}, 201
            )
        except ClientDisconnect:
            raise InputError("The upload broke off. Send it again.") from None
        finally:
            del arriving[student.number]

    @router.get("/api/me/versions/{number}")
    def own_file(student: Me, number: int) -> Response:
        with store.reading() as records:
            for version in records.versions(student.number):
                if version.number == number:
                    name = f"version-{number}.{version.file.rpartition('.')[2]}"
                    return download(records.data(version.id), name)
        raise HTTPException(404, "You have no such version.")

    @router.post("/api/me/current")
    def make_current(student: Me, choice: VersionRequest) -> Response:
        changes.spend(student.number)
        contest.make_current(student.number, choice.version)
        return JSONResponse({})

    return router
