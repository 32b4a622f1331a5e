"""Start the command line. Ctrl-C ends it with one line, also while modules are being imported."""

import signal
import sys


def run() -> None:
    is_interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal is_interrupted
        is_interrupted = True
        sys.unraisablehook = lambda _: None  # it may arrive inside a finaliser
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        from assin_sts.cli import main

        main()
    except (Exception, KeyboardInterrupt):  # a compiled module turns Ctrl-C into an ImportError
        if not is_interrupted:
            raise
        from assin_sts.messages import Message

        print(f"\n{Message('interrupted')}", file=sys.stderr)
        sys.exit(130)


if __name__ == "__main__":
    run()
