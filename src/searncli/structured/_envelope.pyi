from searncli.runtime.arrays import Floats, Ints

def upper_envelopes(
    intercepts: Floats, slopes: Floats, offsets: Ints, reach: float
) -> tuple[Ints, Floats, Ints, Ints]:
    """Which line of each run is highest, from `-reach` to `reach`. No run may be empty.

    Returns each run's highest line at `-reach`; then, for each corner of an envelope, where it is, the line
    that leads up to it and the line that leads on. Of equal lines, the earliest is taken.
    """
