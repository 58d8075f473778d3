"""What happens when the bank reports a payout."""

PAID = {}


def handle_payout(event):
    if event["id"] not in PAID:
        PAID[event["id"]] = event["amount"]
