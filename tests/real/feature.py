"""One feature's worth of work for the scripted model: 27 steps, each with its words."""

TESTS = "make test"
HEREDOC = (
    "dd of=seed.sql <<'END'\n" + "".join(f"INSERT INTO codes VALUES ({n});\n" for n in range(120)) + "END"
)
MODULE = "".join(f"def rule_{number}(cart):\n    return cart.total > {number}\n\n" for number in range(260))
TASKS = ["Add the discount rules", "Seed the codes", "Run the tests"]


def tick(done):
    return "todos", [
        (task, "completed" if n < done else "in_progress" if n == done else "pending")
        for n, task in enumerate(TASKS)
    ]


def change(old, new):
    return "change", (f"PRICE = {old}", f"PRICE = {new}")


_WORK = [
    ("I'll start by reading how prices are set.", ("view", None)),
    ("There is one price. I'll plan three steps.", tick(0)),
    ("Reading it once more before I edit.", ("view", None)),
    ("The base price must come first.", change(10, 11)),
    ("Now the rules, in a module of their own.", ("write", MODULE)),
    ("Let me see whether the tests still pass.", ("shell", TESTS)),
    ("They do. The rounding is off by one, though.", change(11, 12)),
    ("Checking that.", ("shell", TESTS)),
    ("The rules are done.", tick(1)),
    ("CAUTION: this overwrites the local seed file.", ("shell", HEREDOC)),
    ("Seeded. The tests again.", ("shell", TESTS)),
    ("The till must know of the codes too.", ("look-up", None)),
    ("The till agrees.", tick(2)),
    (
        "I'll have two helpers run the tests side by side.",
        ("agent", f"do-shell {TESTS}"),
        ("agent", f"do-shell {TESTS}"),
    ),
    *((f"Adjusting the price for region {n}.", change(n + 11, n + 12)) for n in range(1, 6)),
    *((f"Reading the result, pass {n}.", ("view", None)) for n in range(1, 5)),
    ("One more run.", ("shell", TESTS)),
    ("And with the slow ones.", ("shell", TESTS)),
    ("All three are done.", tick(3)),
    ("A last look.", ("view", None)),
]
STEPS = [[("say", words), *calls] for words, *calls in _WORK]
