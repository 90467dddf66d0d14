"""One parse of a command line: what it runs, what it harms, and which part of it is only data.

`gonogo gate` loads this, so it imports nothing heavy.
"""
