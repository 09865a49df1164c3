// Pan, zoom, pointing and the keyboard, for either kind of picture.

const MARGIN = 10;
const LARGEST_FIT = 1.7;
const DRAG_THRESHOLD = 5;

class Stage {
  selected = null;
  pointers = new Map();

  /** `changed` is told when the view or the selection moves, and `pressed` of a clicked unit. */
  constructor(network, picture, { changed, pressed }) {
    Object.assign(this, { network, picture, changed, pressed, element: byId("stage") });
    this.element.append(picture.element);
    byId("hint").textContent = picture.hint;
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
  }

  get room() {
    return [this.element.clientWidth, this.element.clientHeight].map((side) => Math.max(side, 50));
  }

  fit() {
    const [across, down] = this.room;
    const [width, height] = this.picture.size(across, down);
    const most = Math.min((across - 2 * MARGIN) / width, (down - 2 * MARGIN) / height);
    const scale = Math.min(most, LARGEST_FIT);
    this.fitted = scale;
    this.look((across - scale * width) / 2, (down - scale * height) / 2, scale);
  }

  look(x, y, scale) {
    this.view = { x, y, scale };
    this.picture.look(this.view);
    this.changed();
  }

  pan(dx, dy) {
    this.look(this.view.x + dx, this.view.y + dy, this.view.scale);
  }

  /** The point `about` stays where it is. */
  zoom(factor, about = this.room.map((side) => side / 2)) {
    const scale = clamp(this.view.scale * factor, this.fitted / 2, this.fitted * 2000);
    const [x, y] = this.toPicture(about);
    this.look(about[0] - scale * x, about[1] - scale * y, scale);
  }

  toPicture([x, y]) {
    return [(x - this.view.x) / this.view.scale, (y - this.view.y) / this.view.scale];
  }

  position(event) {
    const { left, top } = this.element.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  /** Select the unit under the pointer, if there is one, and return it. */
  pointAt(event) {
    const unit = this.picture.unitAt(...this.toPicture(this.position(event)));
    if (unit !== null && unit !== this.selected) {
      this.selected = unit;
      this.changed();
    }
    return unit;
  }

  grab(event) {
    if (event.button !== 0) return;
    this.element.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, this.position(event));
    this.dragged = this.pointers.size > 1;
  }

  move(event) {
    const [from, to] = [this.pointers.get(event.pointerId), this.position(event)];
    if (!from) return this.pointAt(event);
    this.dragged ||= distance(from, to) > DRAG_THRESHOLD;
    if (!this.dragged) return;
    const other = [...this.pointers.values()].find((position) => position !== from);
    this.pointers.set(event.pointerId, to);
    if (other) this.zoom(distance(to, other) / (distance(from, other) || 1), other);
    else this.pan(to[0] - from[0], to[1] - from[1]);
  }

  release(event) {
    if (!this.pointers.delete(event.pointerId) || this.dragged) return;
    const unit = this.pointAt(event);
    if (unit !== null) this.pressed(unit);
  }

  wheel(event) {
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
      Enter: () => this.pressed(unit),
      " ": () => this.pressed(unit),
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

  /** Select a unit, and bring it into view. */
  reach(unit) {
    this.selected = unit;
    const { x, y, scale } = this.view;
    const [dx, dy] = this.picture.centreOf(unit).map((centre, axis) => {
      const [at, side] = [[x, y][axis] + scale * centre, this.room[axis]];
      return at < MARGIN || at > side - MARGIN ? side / 2 - at : 0;
    });
    this.pan(dx, dy);
  }
}

function distance([x1, y1], [x2, y2]) {
  return Math.hypot(x1 - x2, y1 - y2);
}
