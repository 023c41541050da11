"""The `wikigraph` command."""

import sys


def main() -> None:
    try:
        from wikigraph.cli import main as command_line

        command_line.main()
    except KeyboardInterrupt:  # While the command line was still loading.
        sys.exit(130)


if __name__ == "__main__":
    main()
