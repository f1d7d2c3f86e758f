"""The live contest: uploads, their checks, the ladder, and the pages that show them.

An upload passes through these modules, which `app` puts together:

1. `packing` and `client` send it for `arena submit`. A browser sends it from the student's page.
2. `student_routes` receives it, once `sign_in` has identified the student.
3. `contest` applies the deadline and the daily limit, and `store` saves it as a waiting version.
4. `check_queue` has a `child` process run `check_upload` on it, and stores the verdict.
5. If it passed, `ladder` has a `child` play a tournament with `ladder_run`, and stores the result.
6. `public_routes`, `student_routes` and `organiser_routes` show that result.
"""
