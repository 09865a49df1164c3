// The two ways to show a network. Each puts itself on the stage, which asks the same of both:
//
//   hint                       what the legend says about it
//   namesInputs                whether an input can be told from its neighbours at any zoom
//   legibleScale               the least at which it can be read and tapped
//   size(width, height)        the picture's own size, on a stage so large
//   paint(values, selected)    show these values, and mark one unit
//   look(view)                 move to { x, y, scale }; the picture is painted next
//   centreOf(unit), unitAt(x, y), in the picture's own coordinates

const PAPER = [255, 255, 255];
const FAINT = [170, 179, 189];
const FIRING = [23, 78, 166];
const NAME_DROP = 11;

function blend(from, to, share) {
  return from.map((low, k) => Math.round(low + (to[k] - low) * clamp(share, 0, 1)));
}

/** Graphviz's SVG. A node or an edge with the class `unit7` follows the value of unit 7. */
class Diagram {
  hint = "A neuron has its bias inside and its name below. A dot is a relay.";
  namesInputs = true;
  legibleScale = 0.85;

  constructor(network, text) {
    const drawn = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    const graph = drawn.querySelector(".graph");
    const { e, f } = graph.transform.baseVal.consolidate().matrix;
    const { width, height } = drawn.viewBox.baseVal;
    Object.assign(this, { network, left: -e, top: -f, width, height });
    this.live = [...graph.querySelectorAll("[class*=unit]")].map((group) => ({
      group,
      unit: Number(group.getAttribute("class").match(/unit(\d+)/)[1]),
      outline: group.querySelector("ellipse, path, polygon"),
    }));
    this.bodies = this.live.filter(({ group }) => group.matches(".node"));
    for (const { group, unit } of this.bodies) {
      group.classList.toggle("input", unit < network.inputBits);
    }
    this.ring = svg("rect", { class: "ring" });
    this.group = filled(graph, {}, [this.ring]);
    this.element = svg("svg", { "aria-hidden": true }, [this.group]);
    this.height += NAME_DROP;
    byId("stage").append(this.element);
    // Nothing can be measured later, while another of the playground's tabs hides the picture.
    for (const body of this.bodies) body.box = body.outline.getBBox();
    this.addNames();
    this.markParameters();
    // The inspector says more than a tooltip would.
    for (const title of graph.querySelectorAll("title")) title.remove();
  }

  /** A link from unit 2 to unit 7, and its label, have the class `link2-7`. */
  markParameters() {
    const { network, group } = this;
    for (let unit = network.sourceCount; unit < network.unitCount; unit++) {
      byId(`n${unit}`).dataset.parameter = network.biasParameter(unit);
    }
    for (const link of group.querySelectorAll("[class*=link]")) {
      const [, tail, head] = link.getAttribute("class").match(/link(\d+)-(\d+)/).map(Number);
      link.dataset.parameter = network.row(head).find(({ source }) => source === tail).parameter;
    }
  }

  addNames() {
    for (let unit = this.network.sourceCount; unit < this.network.unitCount; unit++) {
      const { x, y, width, height } = this.boxOf(unit);
      const below = { x: x + width / 2, y: y + height + NAME_DROP, "text-anchor": "middle" };
      // Small relays stand too close together for that.
      const place = height < NAME_DROP ? { x: x + width + 2, y: below.y - 4 } : below;
      const name = this.network.nameOf(unit);
      this.group.append(svg("text", { class: "short-name", ...place }, [name]));
    }
  }

  size() {
    return [this.width, this.height];
  }

  look({ x, y, scale }) {
    const transform = `translate(${x} ${y}) scale(${scale}) translate(${-this.left} ${-this.top})`;
    this.group.setAttribute("transform", transform);
    // Far out, wires would fade away.
    this.group.style.setProperty("--boost", Math.max(1, 0.35 / scale));
  }

  paint(values, selected) {
    for (const shape of this.live) {
      if (shape.value !== values[shape.unit]) paintGroup(shape, (shape.value = values[shape.unit]));
    }
    if (selected === null) return;
    const { x, y, width, height } = this.boxOf(selected);
    const rx = width > height + 1 ? 11 : height;
    filled(this.ring, { x: x - 4, y: y - 4, width: width + 8, height: height + 8, rx });
  }

  boxOf(unit) {
    return this.bodies.find(({ group }) => group.id === `n${unit}`).box;
  }

  centreOf(unit) {
    const { x, y, width, height } = this.boxOf(unit);
    return [x + width / 2 - this.left, y + height / 2 - this.top];
  }

  unitAt(pointX, pointY) {
    const near = (point, start, length) => start - 7 < point && point < start + length + 7;
    const hit = this.bodies.find(({ box: { x, y, width, height } }) => {
      return near(pointX + this.left, x, width) && near(pointY + this.top, y, height);
    });
    return hit?.unit ?? null;
  }
}

function paintGroup({ group, outline, unit }, value) {
  const shade = network.shade(value, network.columnOf(unit));
  if (group.matches(".edge")) {
    group.style.setProperty("--colour", `rgb(${blend(FAINT, FIRING, shade)})`);
    group.style.setProperty("--width", `${1 + 1.6 * shade}px`);
    return;
  }
  filled(outline, { fill: `rgb(${blend(PAPER, FIRING, shade)})` });
  const text = group.querySelector("text");
  text?.setAttribute("fill", shade > 0.6 ? "white" : "var(--ink)");
  if (group.matches(".port")) {
    text.textContent = text.textContent.replace(/[^ ]*$/, network.reading(value));
  }
}

/** Each layer as an upright strip of cells. It paints by the pixel, so any size costs the same. */
class Strips {
  hint = "Each strip is a layer. Its neurons are blue, and its relays grey.";
  namesInputs = false;

  constructor(network) {
    this.network = network;
    this.columns = network.depth + 1;
    this.rows = range(this.columns).reduce((most, k) => Math.max(most, network.columnSize(k)), 1);
    this.element = html("canvas", { "aria-hidden": true });
    byId("stage").append(this.element);
    const shades = (off, on) => Uint32Array.from(range(256), (k) => pixel(blend(off, on, k / 255)));
    this.gateShades = shades([222, 230, 242], [16, 56, 122]);
    this.relayShades = shades([241, 243, 246], [118, 129, 143]);
    this.colours = new Uint32Array(network.unitCount);
  }

  size(width, height) {
    Object.assign(this.element, { width, height });
    this.image = new ImageData(width, height);
    [this.cellWidth, this.cellHeight] = [width / this.columns, height / this.rows];
    return [width, height];
  }

  get legibleScale() {
    return Math.min(Math.max(44 / this.cellWidth, 16 / this.cellHeight), 8);
  }

  look(view) {
    this.view = view;
  }

  paint(values, selected) {
    const { network, image, colours, view } = this;
    for (let unit = 0, column = 0; unit < network.unitCount; unit++) {
      while (unit === network.layerStarts[column]) column++;
      const shades = network.isRelay(unit) ? this.relayShades : this.gateShades;
      colours[unit] = shades[Math.round(255 * network.shade(values[unit], column))];
    }
    const columns = cellsAlong(image.width, view.x, view.scale * this.cellWidth, this.columns);
    const rows = cellsAlong(image.height, view.y, view.scale * this.cellHeight, this.rows);
    const starts = columns.map((column) => (column < 0 ? 0 : network.columnStarts[column]));
    const sizes = columns.map((column) => (column < 0 ? 0 : network.columnSize(column)));
    const pixels = new Uint32Array(image.data.buffer).fill(0);
    rows.forEach((row, y) => {
      for (let x = 0, at = y * starts.length; row >= 0 && x < starts.length; x++, at++) {
        if (row < sizes[x]) pixels[at] = colours[starts[x] + row];
      }
    });
    this.element.getContext("2d").putImageData(image, 0, 0);
    if (selected !== null) this.mark(selected);
    this.label(values);
  }

  /** Each source's name where its cell has room, and as many headings as fit along the top. */
  label(values) {
    const { network, element } = this;
    const { x, y, scale } = this.view;
    const [width, height] = [scale * this.cellWidth, scale * this.cellHeight];
    const pen = Object.assign(element.getContext("2d"), { font: "11px Arial, sans-serif" });
    for (const unit of width >= 30 && height >= 12 ? network.unitsOf(0) : []) {
      pen.fillStyle = values[unit] > 0.6 ? "white" : "#1f2933";
      pen.fillText(network.labels[unit], x + 3, y + (unit + 0.5) * height + 4, width - 6);
    }
    pen.clearRect(0, 0, element.width, MARGIN - 2);
    pen.fillStyle = "#5b6672";
    for (let column = 0; column < this.columns; column += Math.ceil(60 / width)) {
      pen.fillText(column ? `layer ${column}` : "inputs", x + column * width, MARGIN - 6);
    }
  }

  mark(unit) {
    const { x, y, scale } = this.view;
    const [centreX, centreY] = this.centreOf(unit);
    const [width, height] = [scale * this.cellWidth + 4, scale * this.cellHeight + 4];
    const [left, top] = [x + scale * centreX - width / 2, y + scale * centreY - height / 2];
    const pen = this.element.getContext("2d");
    Object.assign(pen, { strokeStyle: "#c2410c", lineWidth: 2 });
    pen.strokeRect(left, top, width, height);
  }

  centreOf(unit) {
    const column = this.network.columnOf(unit);
    const row = unit - this.network.columnStarts[column];
    return [(column + 0.5) * this.cellWidth, (row + 0.5) * this.cellHeight];
  }

  unitAt(x, y) {
    const [column, row] = [Math.floor(x / this.cellWidth), Math.floor(y / this.cellHeight)];
    const exists = column >= 0 && row >= 0 && row < this.network.columnSize(column);
    return exists ? this.network.columnStarts[column] + row : null;
  }
}

/** The cell under each pixel of a line, or -1: outside, or on the seam between two roomy cells. */
function cellsAlong(pixels, origin, pitch, count) {
  const cellAt = (position) => Math.floor((position + 0.5 - origin) / pitch);
  return Int32Array.from(range(pixels), (position) => {
    const cell = cellAt(position);
    const isSeam = pitch >= 5 && cell !== cellAt(position + 1);
    return cell < 0 || cell >= count || isSeam ? -1 : cell;
  });
}

function pixel(colour) {
  return new Uint32Array(Uint8Array.of(...colour, 255).buffer)[0];
}
