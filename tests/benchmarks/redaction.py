"""Whether redaction and matching stay linear on text made to slow them down."""

import time

from hardwon.plugin import matches, redact

UNITS = [
    *("a", "a.", "a@", "a-", "a_", " ", "/", "/a ", "://", "://a:", "?a=", "0", "'", "eyJ", "eyJ-"),
    *("eyJaaaaaaa.", "password", "password=", 'password="', "password: a.", "token = a_", "--a"),
    *("Bearer ", "cookie: a=", "mysql ", "login ", "SG.", "sk-", "<token>", "1meyJ", "a@a."),
    "-----BEGIN PRIVATE" + " KEY-----\n",
]
HINTS = " :// ? @ password bearer cookie </ mysql -u private key"


def seconds(call, *arguments):
    times = []
    for _ in range(3):
        start = time.process_time()
        call(*arguments)
        times.append(time.process_time() - start)
    return max(min(times), 1e-6)


def main():
    def growth(unit):
        small, large = (unit * (size // len(unit)) + HINTS for size in (20_000, 200_000))
        return seconds(redact, large) / seconds(redact, small)

    worst, unit = max((growth(unit), unit) for unit in UNITS)
    print(f"redaction, 10x the hostile text: at worst {worst:.1f}x the time ({unit!r})")
    pattern = "src/" + "*a" * 200 + "*b*"
    small, large = (seconds(matches, pattern, "src/" + "a" * size) for size in (10**5, 10**6))
    print(f"matching, 10x the hostile path: {large / small:.1f}x the time")


if __name__ == "__main__":
    main()
