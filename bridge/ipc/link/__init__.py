"""A machine's `events` and `request`, carried over the standard input and output of OpenSSH."""
