"""Feature templates, and the steps that turn a search state into the ids of its features.

1. `templates` parses each template into atoms, such as `w-1.suffix3`.
2. `lexicon` numbers the values of the words' attributes, once for a corpus.
3. `extractor` reads the atoms' values from what a state shows (`context`) into `rows`.
4. `index` combines those values into keys, and looks up the id of each key.
"""
