"""Adapts a user's task, which is a plain class over one state at a time, to the batch contract."""
