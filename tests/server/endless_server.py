"""The real server, with routes whose work lasts for as long as a test needs."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor

from fastapi import APIRouter, Response

from esa_lucene.base import checkpoint, log
from esa_lucene.server import Kept, Part, run, running

routes, kept, events = APIRouter(), Kept(2), []


def work(name):
    events.append(f"{name} began")
    try:
        while name.startswith("endless"):
            checkpoint()
            time.sleep(0.01)
    finally:
        events.append(f"{name} ended")
    return name


routes.get("/work")(work)
routes.get("/events")(lambda: events)
routes.get("/kept")(lambda name: kept.get(name, lambda: work(name)))
routes.get("/large")(lambda: Response(bytes(8_000_000)))


@routes.get("/stuck")
def stuck():
    events.append("stuck began")
    ThreadPoolExecutor().submit(time.sleep, 600).result()


if __name__ == "__main__":
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    running.SECONDS_TO_FINISH = 2
    run(lambda: [Part("test", routes, dict, [])], "127.0.0.1", 0, [])
