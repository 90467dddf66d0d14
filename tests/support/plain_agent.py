"""An agent with no hooks and no frames: it reads lines, and asks in the ways that small programs do."""

import getpass
import itertools
import json
import os
import signal
import sys
import termios
import time
import tty


def one_key():
    settings = termios.tcgetattr(0)
    tty.setcbreak(0)
    key = os.read(0, 1).decode()
    termios.tcsetattr(0, termios.TCSANOW, settings)
    print(key)
    return key


while line := input("plain> "):
    if line.startswith("confirm"):
        time.sleep(1.5 * (line != "confirm"))  # it thinks, with the cursor under the echo
        answers = [input("\nrm -r build\nRun this? [y/N] ") for _ in range(2)]
    elif line == "key":
        print("\nOverwrite notes.txt? (y/n) ", end="", flush=True)
        answers = [one_key(), input("\nWhich one?\n1) red\n2) green\nChoose 1-2: ")]
    elif line == "secret":
        answers = [getpass.getpass("Type the magic letter: ", sys.stdout)]
    elif line == "spin":
        print()
        for frame in itertools.cycle(["north", "east", "south", "west"]):
            print(f"\x1b[A\r{frame}\x1b[K\nPress any key to go on", end="", flush=True)
            time.sleep(0.1)
    elif line == "deaf":
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        time.sleep(600)
    elif line == "quote":
        answers = [print("It would ask:\n❯ 1. Yes\n  2. No\nRun this? [y/N]")]
    else:
        answers = [line]
    with open("answers.jsonl", "a") as file:
        print(json.dumps(answers), file=file)
    print("Finished.")
