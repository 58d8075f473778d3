from hardwon.plugin import Item, Report


def test_only_an_item_of_several_lines_is_set_apart(memory):
    items = [Item("a"), Item("b"), Item("c", "", ["more"]), Item("d"), Item("e")]
    text = memory.render(Report("doctor", {}, "Fine.", items), "text")
    assert text == "Fine.\n\na\nb\n\nc\n  more\n\nd\ne\n"
