"""The command line. Commands import what they need when they run, so that --help is quick."""

import gc
import io
import logging
import sys
from dataclasses import replace
from importlib import import_module
from typing import Any

import click

from assin_sts import __version__
from assin_sts.errors import AssinError
from assin_sts.messages import COMMAND_LINE, Message, Wording
from assin_sts.runtime.notices import Notice, log

# Each is a module of this package, with a command of its name.
_COMMANDS = """ablate compare data dedupe diagnose embeddings evaluate explain export features match
    reproduce score search serve train"""


def _wording() -> Wording:
    context = click.get_current_context(silent=True)
    return replace(COMMAND_LINE, language=context.meta.get("language", "en") if context else "en")


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        text = (
            record.msg.worded(_wording()) if isinstance(record.msg, Notice) else record.getMessage()
        )
        click.echo(text, err=True)


class _Commands(click.Group):
    """Turns what a user can fix into one message, with no traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except AssinError as error:
            raise click.ClickException(_wording().say(error.message)) from None
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            # A library's half-written file fails again as it is collected.
            sys.unraisablehook = lambda _: None
            cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
            raise click.ClickException(_wording().say(Message("file_error", cause=cause))) from None
        except MemoryError:
            raise click.ClickException(_wording().say(Message("out_of_memory"))) from None
        except KeyboardInterrupt:
            click.echo(f"\n{Message('interrupted')}", err=True)
            sys.exit(130)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="ASSIN_STS_HOME is the folder for downloads and caches. ASSIN_STS_DATA lists "
    "folders that are searched before any download.",
)
@click.version_option(__version__, prog_name="assin-sts")
def main() -> None:
    """Tell how alike two Portuguese texts are."""
    # Millions of small objects are kept, and searching them for cycles is slow.
    gc.set_threshold(500_000, 100)
    log.handlers, log.propagate = [_Notices()], False
    log.setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a redirected table must not depend on the locale
        sys.stdout.reconfigure(
            encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace"
        )


for _name in _COMMANDS.split():
    main.add_command(getattr(import_module(f"assin_sts.cli.{_name}"), _name))
