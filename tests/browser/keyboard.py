"""Someone with no mouse. Wherever they stop, they must be able to see that they have."""

_STOPS_BEFORE = """target => {
  const stops = [...document.querySelectorAll("a[href], button, input, select, textarea, summary")]
    .filter(each => each.checkVisibility() && each.type !== "radio" || each === target);
  const here = stops.indexOf(document.activeElement), there = stops.indexOf(target);
  return target === document.activeElement ? 0 : here < 0 ? 1 : there - here;
}"""
_SHOWS_FOCUS = """target => {
  const {outlineStyle, boxShadow} = getComputedStyle(target), box = target.getBoundingClientRect();
  return target.matches(":focus-visible") && (outlineStyle !== "none" || boxShadow !== "none")
    && box.width > 0 && box.bottom > 0 && box.top < innerHeight;
}"""


class Keyboard:
    def __init__(self, page):
        self.page, self.keys = page, page.keyboard
        # Listening starts a moment after it is asked for, which a key press can beat.
        page.on("filechooser", lambda _dialog: None)

    def reach(self, locator):
        control = locator.first.element_handle()
        for _ in range(100):
            if not (away := control.evaluate(_STOPS_BEFORE)):
                assert control.evaluate(_SHOWS_FOCUS), f"Focus does not show on {locator}."
                return
            for _ in range(abs(away)):
                self.keys.press("Tab" if away > 0 else "Shift+Tab")
        raise AssertionError(f"Tab never reaches {locator}.")

    def go(self, locator):
        self.reach(locator)
        with self.page.expect_navigation():
            self.keys.press("Enter")

    def follow(self, name, within="body"):
        self.go(self.page.locator(within).get_by_role("link", name=name))

    def press(self, name):
        self.go(self.page.get_by_role("button", name=name))

    def unfold(self, title):
        self.reach(self.page.locator("summary").filter(has_text=title))
        self.keys.press("Enter")

    def type(self, locator, words):
        self.reach(locator)
        self.keys.type(words)

    def choose(self, group, label):
        """Tab enters a group of radio buttons at the chosen one, and the arrows move the choice."""
        chosen, wanted = group.locator(":checked"), group.get_by_label(label, exact=True)
        self.reach(chosen if chosen.count() else group.get_by_role("radio"))
        self.keys.press("Space")
        for _ in range(group.get_by_role("radio").count()):
            if wanted.is_checked():
                return
            self.keys.press("ArrowDown")
        raise AssertionError(f"The arrows never reach {label}.")

    def attach(self, locator, file):
        self.reach(locator)
        with self.page.expect_file_chooser() as dialog:
            self.keys.press("Space")
        dialog.value.set_files(file)
