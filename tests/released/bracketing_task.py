"""A user's task, of which `kinds/` holds a model and a checkpoint. Any edit makes that checkpoint useless."""


class Bracketing:
    """Marks each word as the start of a name, the rest of one, or neither."""

    moves = ("B", "I", "O")

    def __init__(self, words):
        self.words = words

    def start(self):
        return ()

    def legal(self, state):
        if len(state) == len(self.words):
            return ()
        return self.moves if state and state[-1] != "O" else ("B", "O")

    def step(self, state, move):
        return (*state, move)

    def features(self, state):
        word = self.words[len(state)]
        return [f"word={word}", f"title={word.istitle()}", f"last={state[-1:]}"]

    def output(self, state):
        return state

    def optimal(self, state, truth):
        return truth[len(state)] if truth[len(state)] in self.legal(state) else "B"
