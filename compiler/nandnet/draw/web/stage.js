// Pan, zoom, pointing and the keyboard, for either kind of picture.

const MARGIN = 18;
const LARGEST_FIT = 1.7;
const DRAG_THRESHOLD = 5;
const PHONE_WIDTH = 480;

class Stage {
  selected = null;
  isPinned = false;
  pointers = new Map();

  /** `changed` is told when the view or the selection moves, and `pressed` of a clicked input. */
  constructor(network, picture, { changed, pressed }) {
    Object.assign(this, { network, picture, changed, pressed, element: byId("stage") });
    const handlers = {
      pointerdown: this.grab,
      pointermove: this.move,
      pointerup: this.release,
      pointercancel: (event) => this.pointers.delete(event.pointerId),
      wheel: this.wheel,
      keydown: this.key,
      focus: () => this.element.matches(":focus-visible") && this.reach(this.selected ?? 0),
    };
    for (const [type, handler] of Object.entries(handlers)) {
      this.element.addEventListener(type, handler.bind(this), { passive: false });
    }
    byId("zoom-in").onclick = () => this.zoom(1.5);
    byId("zoom-out").onclick = () => this.zoom(1 / 1.5);
    byId("fit").onclick = () => this.fit();
    this.observer = new ResizeObserver(() => this.element.clientWidth && this.resize());
    this.measure();
  }

  get pinned() {
    return this.isPinned ? this.selected : null;
  }

  /** A phone cannot show both all of a picture and its numbers, so it starts at the inputs. */
  open() {
    this.fit();
    const scale = this.picture.legibleScale;
    if (innerWidth <= PHONE_WIDTH && scale > this.fitted) {
      this.look(MARGIN, this.sides[1] / 2 - scale * this.picture.centreOf(0)[1], scale);
    }
    this.observer.observe(this.element);
  }

  close() {
    this.observer.disconnect();
  }

  fit() {
    this.measure();
    this.look(0, 0, this.fitted);
  }

  /** The middle stays in the middle, and the zoom stays the same multiple of the fit. */
  resize() {
    const zoom = this.view.scale / this.fitted;
    const middle = this.toPicture(this.sides.map((side) => side / 2));
    const shares = middle.map((at, axis) => at / this.size[axis]);
    this.measure();
    const scale = zoom * this.fitted;
    this.look(...shares.map((share, k) => this.sides[k] / 2 - scale * share * this.size[k]), scale);
  }

  measure() {
    this.sides = [this.element.clientWidth, this.element.clientHeight].map((n) => Math.max(n, 50));
    this.size = this.picture.size(...this.sides);
    const scales = this.sides.map((side, axis) => (side - 2 * MARGIN) / this.size[axis]);
    this.fitted = Math.min(...scales, LARGEST_FIT);
  }

  /** A picture smaller than the stage is centred, and a larger one covers it. */
  look(left, top, scale) {
    const [x, y] = [left, top].map((at, axis) => {
      const spare = this.sides[axis] - scale * this.size[axis];
      return spare > 2 * MARGIN ? spare / 2 : clamp(at, spare - MARGIN, MARGIN);
    });
    this.view = { x, y, scale };
    this.element.classList.toggle("zoomed", scale > 1.01 * this.fitted);
    this.element.classList.toggle("tall", scale * this.size[1] > this.sides[1]);
    this.picture.look(this.view);
    this.changed();
  }

  pan(dx, dy) {
    this.look(this.view.x + dx, this.view.y + dy, this.view.scale);
  }

  /** The point `about` stays where it is. With none, a pinned neuron comes to the middle. */
  zoom(factor, about = null) {
    const scale = clamp(this.view.scale * factor, this.fitted, this.fitted * 2000);
    const to = about ?? this.sides.map((side) => side / 2);
    const isToPin = this.isPinned && !about;
    const [x, y] = isToPin ? this.picture.centreOf(this.pinned) : this.toPicture(to);
    this.look(to[0] - scale * x, to[1] - scale * y, scale);
  }

  toPicture([x, y]) {
    return [(x - this.view.x) / this.view.scale, (y - this.view.y) / this.view.scale];
  }

  position(event) {
    const { left, top } = this.element.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  unitUnder(event) {
    return this.picture.unitAt(...this.toPicture(this.position(event)));
  }

  hover(unit) {
    if (this.isPinned || unit === null || unit === this.selected) return;
    this.selected = unit;
    this.changed();
  }

  /** An input flips, once its name has been shown. A neuron is pinned, or else let go. */
  press(unit) {
    const isInput = unit !== null && unit < this.network.inputBits;
    if (isInput && (this.picture.namesInputs || unit === this.selected)) return this.pressed(unit);
    this.isPinned = unit !== null && !isInput && unit !== this.pinned;
    this.selected = unit ?? this.selected;
    this.changed();
  }

  grab(event) {
    if (event.button !== 0) return;
    this.element.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, this.position(event));
    this.dragged = this.pointers.size > 1;
  }

  move(event) {
    const [from, to] = [this.pointers.get(event.pointerId), this.position(event)];
    if (!from) return this.hover(this.unitUnder(event));
    this.dragged ||= distance(from, to) > DRAG_THRESHOLD;
    if (!this.dragged) return;
    const other = [...this.pointers.values()].find((position) => position !== from);
    this.pointers.set(event.pointerId, to);
    if (other) this.zoom(distance(to, other) / (distance(from, other) || 1), other);
    else this.pan(to[0] - from[0], to[1] - from[1]);
  }

  release(event) {
    if (!this.pointers.delete(event.pointerId) || this.dragged) return;
    this.press(this.unitUnder(event));
  }

  /** The wheel alone scrolls the page. A pinch on a touchpad comes as the wheel with Ctrl. */
  wheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoom(Math.exp(-clamp(event.deltaY, -40, 40) / 200), this.position(event));
  }

  key(event) {
    const unit = this.selected ?? 0;
    const action = {
      ArrowLeft: () => this.reach(this.across(unit, -1)),
      ArrowRight: () => this.reach(this.across(unit, 1)),
      ArrowUp: () => this.reach(this.along(unit, -1)),
      ArrowDown: () => this.reach(this.along(unit, 1)),
      Enter: () => this.press(unit),
      " ": () => this.press(unit),
      Escape: () => this.press(null),
      "+": () => this.zoom(1.5),
      "=": () => this.zoom(1.5),
      "-": () => this.zoom(1 / 1.5),
      0: () => this.fit(),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  /** The nearest unit in the next column, or in the same one above or below. */
  across(unit, way) {
    const column = clamp(this.network.columnOf(unit) + way, 0, this.network.depth);
    return this.nearest(unit, column, () => true);
  }

  along(unit, way) {
    return this.nearest(unit, this.network.columnOf(unit), (drop) => drop * way > 0);
  }

  nearest(unit, column, allows) {
    const [, y] = this.picture.centreOf(unit);
    let [best, least] = [unit, Infinity];
    for (const other of this.network.unitsOf(column)) {
      const drop = this.picture.centreOf(other)[1] - y;
      if (allows(drop) && Math.abs(drop) < least) [best, least] = [other, Math.abs(drop)];
    }
    return best;
  }

  /** From top to bottom, as the picture has them. */
  inOrder(units) {
    const key = (unit) => [this.network.columnOf(unit), this.picture.centreOf(unit)[1]];
    const keyed = units.map((unit) => [...key(unit), unit]);
    return keyed.sort((a, b) => a[0] - b[0] || a[1] - b[1]).map((entry) => entry[2]);
  }

  /** Select a unit, and bring it into view. */
  reach(unit) {
    this.selected = unit;
    const { x, y, scale } = this.view;
    const [dx, dy] = this.picture.centreOf(unit).map((centre, axis) => {
      const [at, side] = [[x, y][axis] + scale * centre, this.sides[axis]];
      return at < MARGIN || at > side - MARGIN ? side / 2 - at : 0;
    });
    this.pan(dx, dy);
  }
}

function distance([x1, y1], [x2, y2]) {
  return Math.hypot(x1 - x2, y1 - y2);
}
