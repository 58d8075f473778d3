class HtmlRenderer:
    name = "html"

    def render(self, result: object) -> str:
        raise NotImplementedError
