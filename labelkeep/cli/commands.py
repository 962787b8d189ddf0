"""The `labelkeep` command. Each command imports what it needs, so `--help` is quick and touches no data."""

import os
from pathlib import Path
from typing import Any

import click

from labelkeep.cli import backup_commands, startup

PORT = click.IntRange(0, 65535)


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        with startup.one_line_errors():
            return super().invoke(ctx)


@click.group(cls=Commands)
@click.version_option(package_name="labelkeep")
def main() -> None:
    """Shipping labels that survive provider outages."""


@main.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines connect.")
@click.option("--port", default=8000, show_default=True, type=PORT, help="0 takes any free port.")
@click.option("--demo", is_flag=True, help="Try it with a practice carrier and sample packages, apart from real data.")
@click.option("--no-worker", is_flag=True, help="Serve pages alone; `worker` and `beat` run elsewhere.")
def serve(host: str, port: int, demo: bool, no_worker: bool) -> None:
    """Run the web server, the worker and beat."""
    from labelkeep.cli import web_server

    listener = web_server.listen(host, port)
    if not web_server.is_local(listener):
        # The names under which the network reaches this machine are not known here.
        os.environ.setdefault("LABELKEEP_ALLOWED_HOSTS", "*")
    settings_module = "labelkeep.demo.settings" if demo else startup.SETTINGS
    with startup.data_folder_lock(settings_module):
        startup.open_site(settings_module)

        from labelkeep.cli import processes

        processes.serve(listener, with_worker=not no_worker)


@main.command()
def worker() -> None:
    """Run a Celery worker on REDIS_URL."""
    _require_redis()
    startup.open_site()

    from labelkeep.cli import processes

    processes.run_worker()


@main.command()
def beat() -> None:
    """Run Celery beat on REDIS_URL."""
    _require_redis()
    startup.open_site()

    from labelkeep.cli import processes

    processes.run_beat()


@main.command()
@click.argument("role", type=click.Choice(["worker", "beat"]))
def alive(role: str) -> None:
    """Check this host's worker or beat. Exits with 1 unless it has a fresh heartbeat."""
    startup.load_django()

    from fallback_worker.monitoring import heartbeats

    if not heartbeats.is_alive_here(role):
        raise click.ClickException(f"No {role} on this host has a fresh heartbeat.")
    click.echo(f"The {role} is alive.")


@main.command()
def doctor() -> None:
    """Say why labels are stuck, and what to do. Exits with 1 if anything is wrong."""
    startup.load_django()

    from labelkeep.cli.doctor import print_report

    if not print_report():
        raise click.exceptions.Exit(1)


@main.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def configure(file: Path) -> None:
    """Apply a TOML file of sender, providers and shops."""
    startup.open_site()

    from labelkeep.cli import site_file

    try:
        changes = site_file.apply(site_file.read(file))
    except site_file.InvalidSiteFile as problem:
        raise click.ClickException(f"Nothing was changed, because of {file.name}: {problem}") from None
    click.echo("\n".join(changes))


@main.command()
@click.argument("name")
def token(name: str) -> None:
    """Make an API token and print it, this once."""
    startup.open_site()

    from packages_app.models import ApiToken

    click.echo(ApiToken.issue(name))


@main.command("reset-password")
@click.argument("name")
def reset_password(name: str) -> None:
    """Set a person's password. It also lifts any sign-in block."""
    startup.open_site()

    from labelkeep.cli.reset_password import prompt_for_new_password

    prompt_for_new_password(name)


@main.command("forget-secrets")
@click.confirmation_option(prompt="Forget the stored keys, passwords and URLs that this secret key cannot read?")
def forget_secrets() -> None:
    """Make a site start again after its secret key was lost."""
    startup.load_django()

    from labelkeep.db import encrypted_fields

    forgotten = [f"Forgot the {secret}." for secret in encrypted_fields.forget_unreadable_secrets()]
    click.echo("\n".join(forgotten) or "Every secret can be read, so nothing was changed.")


@main.command()
@click.option("--port", default=9000, show_default=True, type=PORT)
def sandbox(port: int) -> None:
    """Run the practice carrier on its own."""
    from labelkeep.sandbox import serve_forever

    serve_forever(port)


for command in (backup_commands.backup, backup_commands.restore, backup_commands.restored):
    main.add_command(command)


def _require_redis() -> None:
    if not os.environ.get("REDIS_URL"):
        raise click.ClickException("This command needs REDIS_URL; without Redis, `labelkeep serve` does its work.")
