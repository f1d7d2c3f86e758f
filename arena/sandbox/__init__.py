"""Runs a submission in a confined process of its own.

The worker's side is `sandbox`, `remote` and `watchdog`. The submission's side is `child`, with
`confine` and `seccomp`. They talk by `wire`.
"""
