from searncli.runtime.arrays import Floats, Ints

def upper_envelopes(
    intercepts: Floats, slopes: Floats, offsets: Ints, reach: float
) -> tuple[Ints, Floats, Ints, Ints]:
    """Find the upper envelope, from `-reach` to `reach`, of each set of lines that `offsets` delimits.

    Return four arrays. The first has each set's highest line at `-reach`. The others have an entry for each
    corner: its x coordinate, the highest line to its left, and the highest to its right. Of identical lines,
    the earliest is taken. No set may be empty.
    """
