"""Letters to phonemes: from left to right, each letter is silent, or sounds as one phoneme or two."""

from functools import lru_cache

SILENT = "-"
# What a letter may sound as, in ARPAbet. Any letter may be silent, and one that is not listed always is.
SOUNDS = {
    "a": ["AE", "EY", "AA", "AO", "AH"], "b": ["B"], "c": ["K", "S", "CH"], "d": ["D", "JH"],
    "e": ["EH", "IY", "ER", "AH"], "f": ["F"], "g": ["G", "JH"], "h": ["HH"], "i": ["IH", "AY", "ER"],
    "j": ["JH"], "k": ["K"], "l": ["L", "AH L"], "m": ["M"], "n": ["N", "NG"],
    "o": ["AA", "OW", "UW", "AO", "AW"], "p": ["P", "F"], "q": ["K"], "r": ["R"], "s": ["S", "Z", "SH"],
    "t": ["T", "TH", "CH"], "u": ["AH", "UW", "Y UW", "W", "ER"], "v": ["V"], "w": ["W"], "x": ["K S"],
    "y": ["Y", "IY", "AY"], "z": ["Z"],
}  # fmt: skip


def choices(letter):
    return [*SOUNDS.get(letter, ()), SILENT]


def phonemes(sounds):
    return [phoneme for sound in sounds if sound != SILENT for phoneme in sound.split()]


def extended(row, output, truth):
    """Given an output's edit distance to each prefix of the truth, return those after more phonemes."""
    for phoneme in output:
        above, row = row, [row[0] + 1]
        for j, wanted in enumerate(truth):
            row.append(min(above[j] + (phoneme != wanted), above[j + 1] + 1, row[j] + 1))
    return row


@lru_cache(maxsize=1024)
def best_endings(letters, truth):
    """Return [i][j]: the least edit distance between any way to say `letters[i:]` and `truth[j:]`."""
    rows = [range(len(truth) + 1)]
    for letter in reversed(letters):  # an ending grows leftwards, so it is compared with the truth backwards
        ways = [extended(rows[-1], phonemes([sound])[::-1], truth[::-1]) for sound in choices(letter)]
        rows.append([min(column) for column in zip(*ways, strict=True)])
    return [row[::-1] for row in reversed(rows)]


class Pronouncing:
    one_label_per_word = False
    moves = (SILENT, *sorted({sound for sounds in SOUNDS.values() for sound in sounds}))

    def __init__(self, letters):
        self.letters = "".join(letters).lower()

    def start(self):
        return ()  # the sound of each letter so far

    def legal(self, state):
        return choices(self.letters[len(state)]) if len(state) < len(self.letters) else ()

    def step(self, state, move):
        return (*state, move)

    def features(self, state):
        around = f"^^{self.letters}$$$"[len(state) : len(state) + 6]  # the next letter is around[2]
        shape = "".join("V" if each in "aiou" else each if each in "e$" else "C" for each in around[3:])
        yield from (f"{around[start:2]}[{around[2]}]{around[3:end]}" for start in (1, 2) for end in (3, 4, 5))
        yield from (f"[{around[2]}] before {shape}", f"[{around[2]}] after {state[-1] if state else '^'}")

    def output(self, state):
        return phonemes(state)

    def loss(self, output, truth):
        return extended(range(len(truth) + 1), output, truth)[-1]

    def costs(self, state, truth):
        """Cut the truth where that costs least: the sounds so far make one part, and an ending the other."""
        so_far = extended(range(len(truth) + 1), phonemes(state), truth)
        endings = best_endings(self.letters, truth)[len(state) + 1]
        return {
            move: min(map(sum, zip(extended(so_far, phonemes([move]), truth), endings, strict=True)))
            for move in self.legal(state)
        }
