// The truth table and the weight matrices.

const MOST_ROWS = 32;
const ROWS_OF_A_LONG_TABLE = 16;
const MOST_ROWS_COMPARED = 1024;
const WEIGHTS_FOR_A_PAGE = 1_000_000;
const MATRIX_ROWS = 32;
const MOST_MATRIX_COLUMNS = 32;

/** It shows one page of rows, which turns to the present inputs whenever they change. */
class TruthTable {
  constructor(network, values, edits, changed) {
    Object.assign(this, { network, values, edits, changed });
    markEdges(byId("rows"));
    this.scratch = new Float64Array(network.unitCount);
    // The first input is the most significant, and rows count up.
    this.units = [...network.inputs].reverse().flatMap((port) => port.units);
    this.rowCount = 1n << BigInt(this.units.length);
    const affordable = 2 ** Math.floor(Math.log2(WEIGHTS_FOR_A_PAGE / network.weights.length));
    const wanted = this.rowCount <= MOST_ROWS ? Number(this.rowCount) : ROWS_OF_A_LONG_TABLE;
    this.pageSize = BigInt(clamp(affordable, 1, wanted));
    this.canCompareAll = this.rowCount <= Math.min(affordable, MOST_ROWS_COMPARED);
    byId("paging").hidden = this.pageSize === this.rowCount;
    byId("earlier").onclick = () => this.turnTo(this.first - this.pageSize, this.gain);
    byId("later").onclick = () => this.turnTo(this.first + this.pageSize, this.gain);
  }

  update(gain) {
    const isARow = this.units.every((unit) => this.values[unit] === 0 || this.values[unit] === 1);
    const number = readBus(this.units, this.values);
    const first = number - (number % this.pageSize);
    this.current = isARow ? number : null;
    const isSame = first === this.first && gain === this.gain && this.edits.key === this.key;
    if (isSame) this.markCurrent();
    else this.turnTo(first, gain);
  }

  turnTo(first, gain) {
    Object.assign(this, { first, gain, key: this.edits.key });
    this.rows = range(Number(this.pageSize)).map((k) => this.row(first + BigInt(k)));
    const { inputs, outputs } = this.network;
    const heading = tableRow("th", [...inputs, ...outputs].map((port) => port.name));
    for (const row of [heading, ...this.rows]) row.cells[inputs.length].classList.add("divides");
    byId("rows").replaceChildren(html("thead", {}, [heading]), html("tbody", {}, this.rows));
    byId("earlier").disabled = first === 0n;
    byId("later").disabled = first + this.pageSize === this.rowCount;
    this.markCurrent();
  }

  /** An output that an edit has changed comes after its old value. */
  row(number) {
    const { now, before, change } = this.compare(number);
    const inputs = this.network.inputs.map((port) => portText(port, this.scratch));
    const row = tableRow("td", [...inputs, ...now]);
    before.forEach((text, k) => {
      if (text !== now[k]) row.cells[inputs.length + k].prepend(html("del", {}, [text]));
    });
    return choosable(filled(row, { class: change }), () => {
      writeBus(this.units, this.values, number);
      this.changed();
    });
  }

  /** A row `flips` if an output bit has another value, and `moves` if a sigmoid only nears one. */
  compare(number) {
    const { network, edits, scratch } = this;
    const run = (weights) => {
      writeBus(this.units, scratch, number);
      weights.forward(scratch, this.gain);
      const texts = network.outputs.map((port) => portText(port, scratch));
      return { texts, bits: readBus(network.outputUnits, scratch) };
    };
    const now = run(network);
    const old = edits.changes.size ? run(edits.original) : now;
    const moves = now.texts.join() !== old.texts.join() ? "moves" : "";
    return { now: now.texts, before: old.texts, change: now.bits !== old.bits ? "flips" : moves };
  }

  /** What the edits do, in a sentence. */
  differences() {
    if (!this.edits.changes.size) return "";
    const [first, count] = this.canCompareAll ? [0n, this.rowCount] : [this.first, this.pageSize];
    const changes = range(Number(count)).map((k) => this.compare(first + BigInt(k)).change);
    const said = (kind, one, many) => {
      const n = changes.filter((change) => change === kind).length;
      return n ? [`${n} ${n === 1 ? one : many}`] : [];
    };
    const parts = [...said("flips", "flips", "flip"), ...said("moves", "only moves", "only move")];
    const rows = this.canCompareAll ? `all ${count} rows` : `the ${count} rows near these inputs`;
    return `Of ${rows}, ${parts.join(" and ") || "none changes"}.`;
  }

  markCurrent() {
    this.rows.forEach((row, k) => {
      row.setAttribute("aria-current", this.first + BigInt(k) === this.current);
    });
  }
}

/** One layer's weights, some rows at a time, in the order of the picture. */
class Matrix {
  marked = null;

  constructor(network, stage, edits) {
    Object.assign(this, { network, stage, edits });
    markEdges(byId("matrix"));
    byId("layer").max = network.depth;
    byId("layer").oninput = () => this.show(byId("layer").valueAsNumber, 0);
    byId("part").oninput = () => this.show(this.layer, byId("part").valueAsNumber);
    this.show(1, 0);
  }

  /** Turn to a pinned neuron's row, whose numbers can be edited, and scroll to its weights. */
  mark(unit) {
    if (unit === this.marked) return;
    const before = this.marked;
    this.marked = unit;
    for (const [own, row] of this.rows) if (own === before || own === unit) this.fill(row, own);
    const layer = unit === null ? 0 : this.network.columnOf(unit);
    if (!layer) return;
    if (!this.rows.has(unit)) {
      const row = this.stage.inOrder(this.network.unitsOf(layer)).indexOf(unit);
      this.show(layer, Math.floor(row / MATRIX_ROWS));
    }
    this.scrollToWeights();
  }

  scrollToWeights() {
    const cells = [...(this.rows.get(this.marked)?.cells ?? [])];
    const weights = cells.slice(0, -1).filter((cell) => cell.querySelector("input"));
    if (!weights.length) return;
    const box = (cell) => cell.getBoundingClientRect();
    const hidden = box(cells[0]).right - box(weights[0]).left;
    if (hidden > 0 || box(weights.at(-1)).right > box(cells.at(-1)).left) {
      byId("matrix").parentElement.scrollLeft -= hidden;
    }
  }

  show(layer, part) {
    const { network, stage } = this;
    const all = stage.inOrder(network.unitsOf(layer));
    const units = all.slice(part * MATRIX_ROWS, (part + 1) * MATRIX_ROWS);
    const first = network.layout === "skip" ? 0 : network.columnStarts[layer - 1];
    const width = network.columnStarts[layer] - first;
    const read = new Set(units.flatMap((unit) => network.row(unit).map(({ source }) => source)));
    const isWhole = width <= MOST_MATRIX_COLUMNS;
    this.sources = stage.inOrder(isWhole ? range(width).map((k) => first + k) : [...read]);
    this.layer = byId("layer").value = layer;
    this.rows = new Map(units.map((unit) => [unit, this.row(unit)]));
    Object.assign(byId("part"), { max: Math.ceil(all.length / MATRIX_ROWS) - 1, value: part });
    byId("parts").hidden = all.length <= MATRIX_ROWS;
    const headings = ["", ...this.sources.map((unit) => network.nameOf(unit)), "bias"];
    const head = html("thead", {}, [tableRow("th", headings)]);
    byId("matrix").replaceChildren(head, html("tbody", {}, this.rows.values()));
    byId("matrix-size").textContent =
      `Layer ${layer} of ${network.depth} is ${all.length} × ${width}: a row for each neuron,` +
      ` and a column for each value that ${isWhole ? "it may read" : "one of these rows reads"}.` +
      " Click a row to edit it.";
  }

  row(unit) {
    return choosable(this.fill(html("tr"), unit), () => {
      this.stage.press(unit);
      this.stage.reach(unit);
    });
  }

  /** A 0 where there is no link is no parameter, and stays 0. */
  fill(row, unit) {
    const { network, edits } = this;
    const entry = (parameter, name) => {
      if (parameter === undefined) return html("td", {}, ["0"]);
      const isField = unit === this.marked;
      const number = isField ? edits.field(parameter, name) : edits.fill(html("span"), parameter);
      return html("td", {}, [number]);
    };
    const weights = new Map(network.row(unit).map(({ source, parameter }) => [source, parameter]));
    const label = html("span", { class: "aside" }, [` ${network.labels[unit]}`]);
    row.replaceChildren(
      html("th", { scope: "row" }, [network.nameOf(unit), label]),
      ...this.sources.map((k) => entry(weights.get(k), `from ${network.nameOf(k)}`)),
      entry(network.biasParameter(unit), "bias"),
    );
    return filled(row, { "aria-current": unit === this.marked });
  }
}

/** Shade an edge that hides columns, and blank a column that it cuts: -256 must not read -2. */
function markEdges(table) {
  const frame = table.parentElement;
  const mark = () => {
    const headings = [...(table.rows[0]?.cells ?? [])];
    const boxes = headings.map((cell) => cell.getBoundingClientRect());
    const stays = headings.map((cell) => getComputedStyle(cell).position === "sticky");
    const { left, right } = frame.getBoundingClientRect();
    const [start, end] = stays[0] ? [boxes[0].right, boxes.at(-1).left] : [left, right];
    boxes.forEach((box, k) => {
      const isCut = !stays[k] && [start, end].some((x) => box.left + 4 < x && x < box.right - 4);
      for (const row of table.rows) row.cells[k].classList.toggle("cut", isCut);
    });
    const beyond = frame.scrollWidth - frame.clientWidth - frame.scrollLeft;
    frame.classList.toggle("more-left", frame.scrollLeft > 1);
    frame.classList.toggle("more-right", beyond > 1);
  };
  frame.onscroll = mark;
  new ResizeObserver(mark).observe(frame);
  new MutationObserver(mark).observe(table, { childList: true, subtree: true });
}
