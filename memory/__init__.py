"""Private memories, and the sessions that they are captured from.

`lessons` and `happenings` turn what callers send into rows, and `capture` finds lessons in a session. `echoes` and
`sightings` decide what a repetition counts for. `dedup` and `fading` choose what a sweep tidies, `by_hand` what it
must leave, and `notice_period` when its owner has been told. `erasing` lets the apps above find their copies of an
erased memory.
"""
