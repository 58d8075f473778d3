"""Who is making a request."""

SESSIONS = {}


class Unauthorized(Exception):
    pass


def current_user(token):
    user = SESSIONS.get(token)
    if user is None:
        raise Unauthorized
    return user
