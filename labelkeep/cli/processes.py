"""The long-running commands: what each starts, and the order in which it stops."""

import os
import signal
import socket
import time
from contextlib import ExitStack

import click
from django.conf import settings
from django.db import connection
from django.template.defaultfilters import pluralize

from fallback_worker import embedded
from fallback_worker.monitoring import watchdog
from labelkeep.cli import memory, startup, web_server
from labelkeep.demo import practice_shop, seed
from labelkeep.embedded_sandbox import embedded_sandbox
from labelkeep.first_run import link
from labelkeep.status import hourly_stats
from labels.purchase.dispatcher import dispatcher


class StopSignal:
    """The first Ctrl-C or SIGTERM asks for a stop. The second quits at once, which the leases make safe."""

    def __init__(self) -> None:
        self._asked = False
        signal.signal(signal.SIGINT, self._handle)
        signal.signal(signal.SIGTERM, self._handle)

    def _handle(self, number: int, frame: object) -> None:
        if self._asked:
            os._exit(128 + number)
        self._asked = True

    def wait(self) -> None:
        connection.close()
        while not self._asked:
            time.sleep(0.05)  # Unlike a lock, a sleep is safe beside a signal handler on every system.
        if calls := dispatcher.calls_in_flight:
            click.echo(
                f"Finishing {calls} call{pluralize(calls)}. Press Ctrl-C again to quit now; nothing will be lost."
            )


def serve(listener: socket.socket, *, with_worker: bool) -> None:
    memory.share_between_threads()
    stop = StopSignal()
    with ExitStack() as stack:  # Stops in reverse order.
        embedded_sandbox.resume()
        stack.callback(embedded_sandbox.stop)
        if settings.DEMO:
            seed.create_demo_data()
            stack.enter_context(practice_shop.running())
        startup_message = _startup_message(web_server.url_of(listener))

        web = web_server.WebServer(listener)
        web.start()
        stack.callback(web.stop)
        hourly_stats.start_cache_warmer()
        stack.enter_context(watchdog.running())
        if with_worker:
            stack.enter_context(embedded.worker())
            stack.enter_context(embedded.beat())
        stack.callback(dispatcher.stop)

        memory.collect_garbage_less()
        click.echo(startup_message)
        stop.wait()


def run_worker() -> None:
    stop = StopSignal()
    startup.prepare_worker()
    with embedded.worker():
        click.echo("The Labelkeep worker is running.")
        stop.wait()


def run_beat() -> None:
    stop = StopSignal()
    with embedded.beat():
        click.echo("Labelkeep beat is running.")
        stop.wait()


def _startup_message(url: str) -> str:
    text = f"Labelkeep is running at {url} (Ctrl-C stops it).\nIts data folder is {settings.DATA_DIR}."
    if settings.DEMO:
        return f"{text}\n\nOpen this link to sign in to the demo:\n\n    {url}{seed.sign_in_path()}\n"
    if path := link.get_or_create_path():
        return f"{text}\n\nOpen this link to set it up. It works once:\n\n    {settings.HTTPS_URL or url}{path}\n"
    return text
