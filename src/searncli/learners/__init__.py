"""Learners fit a classifier to cost-sensitive examples, and the classifier then scores moves."""
