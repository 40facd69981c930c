"""How the package speaks to its user: one exception for mistakes, one logger for notes and warnings."""

import logging

log = logging.getLogger("searncli")


class SearnError(Exception):
    """Bad options, config, input or model. The message gives the place, the cause and what to do."""
