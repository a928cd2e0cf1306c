// Runs in the page under test, after axe.
const all = selector => [...document.querySelectorAll(selector)];
const brief = element => element.outerHTML.replace(/\s+/g, " ").slice(0, 160);
// Tab stops at one radio button of a group, and the arrow keys reach the rest.
const stopOf = control =>
  control.type === "radio" ? control.form.querySelector(`[name="${control.name}"]`) : control;

// A mark on a map shows focus by its stroke.
const strokeOf = control => getComputedStyle(control.lastElementChild ?? control).stroke;

// A line of text leaves a pixel or two between badges, which reads as touching.
const LEAST_GAP = 3;
const gapBetween = (a, b) =>
  Math.max(a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom);

window.inspector = {
  touchingBadges() {
    const badges = all(".badge").filter(each => each.checkVisibility());
    const boxes = badges.map(each => each.getBoundingClientRect());
    return badges
      .filter((_, index) => boxes.slice(0, index).some(box => gapBetween(box, boxes[index]) < LEAST_GAP))
      .map(each => `a badge touches ${brief(each)}`);
  },

  async audit() {
    all("details").forEach(each => (each.open = true));
    const tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"];
    const { violations } = await axe.run({ runOnly: tags, resultTypes: ["violations"] });
    const ids = all("[id]").map(each => each.id);
    const { scrollWidth, clientWidth } = document.documentElement;
    return [
      ...violations.flatMap(rule => rule.nodes.map(node => `${rule.id}: ${node.html}`)),
      ...ids.filter((id, index) => ids.indexOf(id) < index).map(id => `the id ${id} is repeated`),
      ...this.touchingBadges(),
      ...(scrollWidth > clientWidth ? [`it scrolls sideways by ${scrollWidth - clientWidth} px`] : []),
    ];
  },

  watchFocus() {
    const controls = all("a[href], button, input, select, textarea, summary, [role=button]");
    // One that is hidden from everyone only tells Enter which of a form's buttons to press.
    const usable = controls
      .filter(each => !each.disabled && each.checkVisibility())
      .filter(each => !each.matches(".visually-hidden[aria-hidden=true][tabindex='-1']"));
    this.unreached = new Set(usable.map(stopOf));
    this.unmarked = [];
    document.activeElement.blur();
    const strokes = new Map(usable.map(each => [each, strokeOf(each)]));
    document.addEventListener("focusin", ({ target }) => {
      const { outlineStyle, boxShadow } = getComputedStyle(target);
      const isNew = this.unreached.delete(stopOf(target));
      const isRinged = outlineStyle !== "none" || boxShadow !== "none";
      if (isNew && !isRinged && strokeOf(target) === strokes.get(target)) this.unmarked.push(target);
    });
    return this.unreached.size;
  },

  focusFlaws() {
    return [
      // The first key that is pressed can do a button's work, and it then goes.
      ...[...this.unreached].filter(each => !each.hidden).map(each => `Tab never reaches ${brief(each)}`),
      ...this.unmarked.map(each => `focus does not show on ${brief(each)}`),
    ];
  },
};
