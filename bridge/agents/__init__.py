"""Coding agents: which are running, what state each is in, and how each is reached."""
