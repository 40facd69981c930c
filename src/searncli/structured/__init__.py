"""Learning that scores whole outputs, where SEARN scores moves."""
