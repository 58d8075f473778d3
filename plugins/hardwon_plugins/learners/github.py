from hardwon.plugin import Proposal, Signal


class GithubLearner:
    name = description = "github"

    def understands(self, signal: Signal) -> float:
        return 0

    def learn(self, signal: Signal) -> list[Proposal]:
        return []
