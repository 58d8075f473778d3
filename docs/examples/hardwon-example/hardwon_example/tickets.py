"""Lessons from a help desk's CSV export."""

import csv

from hardwon import InputError, Record
from hardwon.plugin import Proposal


class TicketLearner:
    name = "tickets"
    description = "CSV with the columns ticket, summary and lesson"

    def understands(self, signal):
        return 1.0 if signal.head.startswith("ticket,summary,lesson") else 0.0

    def learn(self, signal):
        try:
            rows = list(csv.DictReader(signal.text.splitlines(keepends=True)))
        except csv.Error as error:
            raise InputError(f"{signal.name}: {error}; export it again") from None
        for row in rows:
            if row["lesson"]:
                record = Record(type="incident", title=row["summary"], body=row["lesson"])
                yield Proposal(record, why=f"Ticket {row['ticket']}", key=row["ticket"])
