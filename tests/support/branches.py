"""A branch that breaks a guard, undoes a fix and touches a lesson's file."""

PAY = "src/pay.py"
PAYOUTS = """\
def pay(order, ledger):
    amount = order.total_in_cents()
    ledger.lock()
    ledger.transfer(order.seller, amount)
    ledger.record_receipt(order)
    return amount


def refund(order, ledger):
    ledger.transfer(order.buyer, order.total_in_cents())
    return None
"""
FIXED = PAYOUTS.replace(
    "    ledger.lock()\n",
    "    if ledger.already_paid(order.id):\n        raise DuplicatePayout(order.id, amount)\n"
    "    ledger.lock()\n",
)
HOSTILE = "<img src=x> [a](b) @everyone #12 http://127.0.0.1/ {0} ` 100%0A,\n::error::forged"


def branch_with_everything(repo, **guarded_lesson):
    """Check out such a branch of `main`, and return the commit of the fix."""
    repo.write(PAY, PAYOUTS)
    repo.commit("Add payouts")
    repo.write(PAY, FIXED)
    fix = repo.commit("Fix duplicate payouts\n\nWebhooks arrive twice.")
    fields = {"title": "Money is in cents", "origin": {"source": "docs/adr/1.md"}} | guarded_lesson
    guards = [{"forbid": r"float\(", "action": "block"}]
    repo.lesson(
        "cents", "Floats lose a cent now and then.", files=["src/*"], guards=guards, **fields
    )
    repo.lesson("ledger", "The ledger is locked before a transfer.", files=[PAY])
    repo.commit("Add lessons")
    repo.git("switch", "--quiet", "--create", "topic")
    repo.write(PAY, PAYOUTS)
    repo.write("src/tax.py", "text = read()\nrate = float(text)\n")
    repo.commit("Simplify")
    return fix
