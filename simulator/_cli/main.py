"""The entry point. Turns whatever happens into one message and an exit status."""

import gc
import os
import sys
import warnings
from typing import NoReturn

from simulator._cli import streams
from simulator._errors import FairdiceError, our_fault
from simulator._files import SavedElsewhere

DONE, TARGET_MISSED, BAD_INPUT, OUR_FAULT, INTERRUPTED, PIPE_CLOSED = 0, 1, 2, 3, 130, 141


def _leave(status: int, message: str) -> NoReturn:
    print(message, file=sys.stderr, flush=True)
    sys.exit(status)


def main() -> NoReturn:
    streams.prepare()
    warnings.simplefilter("ignore", SavedElsewhere)  # The printed result says so.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads would spin beside ours.
    gc.set_threshold(50_000)  # At Python's default, the collector searches the modules over and over as they load.
    try:
        _run()
    except KeyboardInterrupt:
        _stop_at_once()
    except streams.PipeClosed:
        sys.exit(PIPE_CLOSED)
    finally:
        streams.flush()
        gc.freeze()  # Spares a last search on the way out.


def _stop_at_once() -> NoReturn:
    print("Interrupted.", file=sys.stderr, flush=True)
    streams.flush()
    os._exit(INTERRUPTED)  # A compiler at work in another thread cannot be stopped, and is not worth waiting for.


def _run() -> NoReturn:
    import click

    from simulator._cli.commands import fairdice

    try:
        met = fairdice.main(standalone_mode=False, prog_name="fairdice", windows_expand_args=False)
    except click.Abort:
        _stop_at_once()
    except click.exceptions.NoArgsIsHelpError as error:
        streams.answer(error.format_message())
        met = True
    except (click.UsageError, FairdiceError) as error:
        message = error.format_message() if isinstance(error, click.UsageError) else str(error)
        _leave(BAD_INPUT, f"Error: {' '.join(message.split())}")
    except Exception as error:
        if os.environ.get("FAIRDICE_DEBUG"):
            raise
        _leave(OUR_FAULT, our_fault(error))
    sys.exit(TARGET_MISSED if met is False else DONE)
