"""The `isotrack` command."""

import signal
import sys

from . import _native


def main() -> None:
    # Python's own handler would only run after the command has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(0 if _native.run(["isotrack", *sys.argv[1:]]) else 1)


if __name__ == "__main__":
    main()
