"""What happens when the bank reports a refund."""

REFUNDED = {}


def handle_refund(event):
    if event["id"] not in REFUNDED:
        REFUNDED[event["id"]] = event["amount"]
