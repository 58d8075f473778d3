"""Whether redaction and matching stay linear on text made to slow them down."""

import time

from hardwon.plugin import matches, redact

UNITS = [
    *("a", "a.", "a@", "a-", "a_", " ", "/", "/a ", "://", "://a:", "?a=", "0", "'", "eyJ", "eyJ-"),
    *("eyJaaaaaaa.", "password", "password=", 'password="', "password: a.", "token = a_", "--a"),
    *("Bearer ", "cookie: a=", "mysql ", "login ", "SG.", "sk-", "<token>", "1meyJ", "a@a."),
    "-----BEGIN PRIVATE" + " KEY-----\n",
    *(
        "\x1b[0m",
        "\x1b[",
        "\x1b]",
        "\x9d",
        "\x1b ",
        "[1;",
        "a\u200d",
        "\\x1b[",
        "token=a1b2c3d4\u200b ",
    ),
    *("password_", "PasswordA", "password: |\n ", "keys: [", "keys:\n- a\n", "://a:b/", "/a?b=c&"),
    *(
        "a:b",
        "a:@tcp",
        "sqlcmd ",
        "auth=(",
        "<a.token ",
        "kind: Secret\n",
        "Ab1_",
        "a=",
        "key_",
        "token_id=,",
    ),
]
HINTS = " :// ? @ password bearer cookie </ mysql -u private key @tcp value ''' auth"


def seconds(call, *arguments):
    times = []
    for _ in range(3):
        start = time.process_time()
        call(*arguments)
        times.append(time.process_time() - start)
    return max(min(times), 1e-6)


def main():
    def growth(unit):
        small, large = (unit * (size // len(unit)) + HINTS for size in (10_000, 100_000))
        return seconds(redact, large) / seconds(redact, small)

    worst, unit = max((growth(unit), unit) for unit in UNITS)
    print(f"redaction, 10x the hostile text: at worst {worst:.1f}x the time ({unit!r})")
    pattern = "src/" + "*a" * 200 + "*b*"
    small, large = (seconds(matches, pattern, "src/" + "a" * size) for size in (10**5, 10**6))
    print(f"matching, 10x the hostile path: {large / small:.1f}x the time")


if __name__ == "__main__":
    main()
