from hardwon.plugin import Proposal, Signal


class CiLogLearner:
    name = description = "ci_log"

    def understands(self, signal: Signal) -> float:
        return 0

    def learn(self, signal: Signal) -> list[Proposal]:
        return []
