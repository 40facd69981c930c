from searncli.tasks.tagging.space import LeftToRight

INNER_WORDS: int

class WordAtATime(LeftToRight): ...

class ChunkAtATime(LeftToRight):
    def __init__(self, classes: int, longest: int) -> None: ...
