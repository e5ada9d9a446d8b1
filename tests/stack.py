"""A way round a slow path in CPython's call stack, which would take a sixth of the run.

It keeps frames in blocks of 16 KiB, and hands a block back to the system as soon as it is empty. So a loop at a block's
edge maps and unmaps memory on every call: https://github.com/python/cpython/issues/142183. The server's own stacks are
too shallow to suffer much, but a request on top of pytest's and the test client's frames crosses several edges.
"""


def with_room(function, *arguments):
    """Call a function, with one block for all the calls that it makes."""
    return function(*arguments)


# A frame of 256 KiB gets a block of twice that size, whose other half is free for the frames above it.
with_room.__code__ = with_room.__code__.replace(co_stacksize=2**15)
