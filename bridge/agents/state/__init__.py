"""One pure state machine for an agent's session.

`step.step` alone changes a session, and alone opens and closes its gates and turns. It reads no clock, file
or screen: drivers tell it what they observe, and `sessions.Sessions` carries out its effects.
"""
