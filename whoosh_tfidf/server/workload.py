"""Bounds the searches in flight, and so the memory that they take."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import BoundedSemaphore
from typing import TypeVar

from starlette.exceptions import HTTPException

RUNNING, WAITING = 2, 60
PATIENCE = 2  # Seconds that a search may wait for its turn.

Answer = TypeVar("Answer")


class Busy(HTTPException):
    def __init__(self) -> None:
        message = "The server is busy. Try again in a moment."
        super().__init__(503, message, {"Retry-After": str(PATIENCE)})


class Workload:
    """Two searches run at once, so that a slow one holds up no other. The rest wait briefly."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(RUNNING, "search")
        self._places = BoundedSemaphore(RUNNING + WAITING)

    async def run(self, search: Callable[[], Answer]) -> Answer:
        if not self._places.acquire(blocking=False):
            raise Busy
        job = self._threads.submit(search)
        job.add_done_callback(lambda _: self._places.release())
        answer = asyncio.wrap_future(job)
        await asyncio.wait([answer], timeout=PATIENCE)
        if job.cancel():  # Only one that has not started can be.
            raise Busy
        return await answer
