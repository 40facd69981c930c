"""The entry point of `searn` and of `python -m searncli`."""

import sys


def main() -> None:
    """Run the command line."""
    try:
        from searncli import cli
    except KeyboardInterrupt:  # Ctrl-C during the imports ends as it does later, with no traceback
        sys.exit(130)
    cli.main()


if __name__ == "__main__":
    main()
