"""The editor as a person uses it: with the mouse and the keyboard."""

import textwrap

from playwright.sync_api import expect

from blocks.language import yaml_io


def _answers_a_change(reply):
    return reply.request.method == "POST" and "/draft/" in reply.url


class Editor:
    def __init__(self, page):
        self.page = page
        self.panel = page.get_by_role("complementary", name="Settings")
        self.dialog = page.locator("dialog[open]")

    def new(self):
        self.page.goto("/")
        self.page.get_by_role("button", name="New workflow").first.click()
        return self.saved()

    def open(self, source):
        """A new draft with this text."""
        self.page.goto("/workflows/import/")
        self.page.get_by_label("Or paste its text").fill(textwrap.dedent(source).lstrip())
        self.page.get_by_role("button", name="Import").click()
        as_new = self.page.get_by_role("button", name="Add as a new workflow")
        expect(as_new.or_(self.page.locator("#saving"))).to_be_visible()
        if as_new.is_visible():  # An earlier test used the same title.
            as_new.click()
        return self.saved()

    def saved(self):
        expect(self.page.locator("#saving")).to_have_text("Draft saved")
        return self

    @property
    def source(self):
        """The draft as the server has it."""
        self.saved()
        return self.page.request.get(self.page.url.partition("?")[0] + "export/").text()

    @property
    def data(self):
        return yaml_io.parse(self.source)[0].data

    @property
    def outline(self):
        """The main flow's labels, with a list for each list of blocks inside."""

        def outline(blocks):
            for block in blocks:
                yield block["label"]
                for holder in block.get("branch_conditions", [block]):
                    if (inner := holder.get("loop_blocks", holder.get("blocks"))) is not None:
                        yield list(outline(inner))

        return list(outline(self.data["blocks"]))

    def card(self, label):
        return self.page.locator(f'.card[data-label="{label}"]')

    def select(self, label):
        self.card(label).click()
        expect(self.panel.locator(f'#pane-settings[data-block="{label}"]')).to_be_attached()

    def palette(self, name):
        palette = self.page.get_by_role("complementary", name="Blocks")
        item = palette.get_by_role("button", name=name, exact=True)
        if not item.is_visible():
            palette.get_by_role("button", name="Show all blocks").click()
        return item

    def gap_before(self, label):
        return self.page.locator(f'.gap[data-before="{label}"] > button')

    def end_of(self, label=None, lane=0):
        """The last gap of the main flow, or of a block's nth list."""
        lists = f"#block-{label} > div > .flow, #block-{label} > div > .branch > .flow"
        flow = self.page.locator(lists if label else ".stage__main > .flow").nth(lane)
        return flow.locator("> .gap > button").last

    def drag(self, source, target):
        source.hover()
        self.page.mouse.down()
        target.scroll_into_view_if_needed()
        box = target.bounding_box()
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=4)
        self.page.mouse.up()
        self.saved()

    def add(self, name, target=None):
        self.drag(self.palette(name), target or self.end_of())
        expect(self.panel.get_by_role("heading", level=2)).to_have_text(name)

    def field(self, name, within=None):
        return (within or self.panel).get_by_label(name, exact=True).locator("visible=true").last

    def type(self, name, text):
        self.field(name).click()
        self.page.keyboard.type(text)

    def column(self, name):
        self.panel.get_by_role("combobox", name="Column").last.select_option(name)

    def pick(self, name, *path, nth=-1):
        """Insert data into a field, opening the tree along `path`."""
        control = self.panel.locator(".text-control").filter(
            has=self.page.get_by_label(name, exact=True)
        )
        control.locator("visible=true").nth(nth).get_by_role("button", name="Insert data").click()
        item = self.panel.get_by_role("tree")
        for words in path:
            if item.get_attribute("aria-expanded") == "false":
                item.locator(".tree__toggle").first.click()
            row = self.page.locator(":scope > .tree__row > span", has_text=words)
            item = item.locator(":scope > li, :scope > ul > li").filter(has=row)
        item.locator(".tree__row").first.click()

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).last.click()

    def key(self, keys):
        """Press keys that change the draft."""
        with self.page.expect_response(_answers_a_change):
            self.page.keyboard.press(keys)
        self.saved()

    def rename(self, label):
        self.panel.get_by_text("More settings").click()
        self.panel.locator("[data-names=label]").fill(label)
        self.key("Enter")

    def publish(self, number):
        self.press("Publish")
        self.press(f"Publish version {number}")
        expect(self.dialog).to_contain_text(f"Version {number} is live")

    def menu(self, name):
        self.panel.get_by_label("Move, duplicate or delete").click()
        self.press(name, self.panel)

    def test_block(self):
        self.press("Test this block")
        result = self.panel.get_by_role("tabpanel", name="Last test")
        expect(result.locator(".status--pill")).to_have_text("Succeeded", timeout=90_000)
        return result
