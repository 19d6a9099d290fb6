"""`blockwright serve`: the web pages, a Celery worker and the scheduler in one process."""

import os
import signal
import socket
import sys
import threading
from collections.abc import Callable

import typer
import uvicorn
from celery.worker import WorkController
from django.conf import settings
from django.db import connection

from accounts.first_admin import setup_link
from accounts.installation import current_settings, store_setting
from blockwright.asgi import application
from blockwright.celery import make_app
from blockwright.cli.files import refuse
from runs import signals, tasks
from runs.engine.worker import Worker
from runs.periodic import DUTIES


def serve(host: str, port: int, only: str | None) -> None:
    # A request queues for the GIL at each query, which the default makes slow beside a busy run.
    sys.setswitchinterval(0.001)
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(1) if stopping.is_set() else stopping.set())
    listener = None if only == "worker" else _listen(host, port)
    celery = make_app()
    # With neither a broker nor a worker here, the workers' tick finds the runs.
    if settings.REDIS_URL or only != "web":
        signals.run_due.connect(tasks.send_to_workers)
    stops: list[Callable[[], None]] = []
    if only != "web":
        worker = Worker(settings.CONCURRENCY, duties=DUTIES)
        tasks.workers.append(worker)
        worker.start()
        controller = WorkController(
            app=celery,
            pool_cls="threads",
            concurrency=1,  # A message only says to look now.
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        threading.Thread(target=controller.start, name="celery", daemon=True).start()
        stops.append(worker.stop)
    if listener:
        stops.append(_start_web(listener))
    else:
        typer.echo("The Blockwright worker is ready.")
    connection.close()
    while not stopping.wait(1):
        pass
    typer.echo("Stopping. Running blocks have 30 seconds to finish; Ctrl-C again stops at once.")
    for stop in stops:
        stop()
    # Celery's threads never end by themselves, and any message they hold is only a wake-up call.
    os._exit(0)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        refuse(f"Cannot listen on {host}:{port}: {error}. Choose another port with --port.")
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    name = "127.0.0.1" if host in ("0.0.0.0", "::") else host  # noqa: S104
    name = f"[{name}]" if ":" in name else name
    store_setting("url", f"http://{name}:{listener.getsockname()[1]}")
    return listener


def _start_web(listener: socket.socket) -> Callable[[], None]:
    config = uvicorn.Config(
        application,
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="web", daemon=True)
    thread.start()
    url = current_settings().url
    typer.echo(f"Blockwright is running at {url}")
    if link := setup_link(url):
        typer.echo(f"Open it to create the first account. From another machine, use {link}")

    def stop() -> None:
        server.should_exit = True
        thread.join(5)

    return stop
