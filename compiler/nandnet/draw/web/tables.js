// The truth table and the weight matrices.

const MOST_ROWS = 32;
const ROWS_OF_A_LONG_TABLE = 16;
const WEIGHTS_FOR_A_PAGE = 1_000_000;
const MATRIX_ROWS = 32;
const MOST_MATRIX_COLUMNS = 32;

/** It shows one page of rows, which turns to the present inputs whenever they change. */
class TruthTable {
  constructor(network, values, changed) {
    Object.assign(this, { network, values, changed });
    this.scratch = new Float64Array(network.unitCount);
    // The first input is the most significant, and rows count up.
    this.units = [...network.inputs].reverse().flatMap((port) => port.units);
    this.rowCount = 1n << BigInt(this.units.length);
    const affordable = 2 ** Math.floor(Math.log2(WEIGHTS_FOR_A_PAGE / network.weights.length));
    const wanted = this.rowCount <= MOST_ROWS ? Number(this.rowCount) : ROWS_OF_A_LONG_TABLE;
    this.pageSize = BigInt(clamp(affordable, 1, wanted));
    byId("paging").hidden = this.pageSize === this.rowCount;
    byId("earlier").onclick = () => this.turnTo(this.first - this.pageSize, this.gain);
    byId("later").onclick = () => this.turnTo(this.first + this.pageSize, this.gain);
  }

  update(gain) {
    const isARow = this.units.every((unit) => this.values[unit] === 0 || this.values[unit] === 1);
    const number = readBus(this.units, this.values);
    const first = number - (number % this.pageSize);
    this.current = isARow ? number : null;
    if (first !== this.first || gain !== this.gain) this.turnTo(first, gain);
    else this.markCurrent();
  }

  turnTo(first, gain) {
    Object.assign(this, { first, gain });
    const numbers = range(Number(this.pageSize)).map((k) => first + BigInt(k));
    this.rows = numbers.map((number) => this.row(number));
    const heading = html("tr", {}, this.cells("th", (port) => port.name));
    byId("rows").replaceChildren(html("thead", {}, [heading]), html("tbody", {}, this.rows));
    byId("earlier").disabled = first === 0n;
    byId("later").disabled = first + this.pageSize === this.rowCount;
    this.markCurrent();
  }

  row(number) {
    const { scratch } = this;
    writeBus(this.units, scratch, number);
    this.network.forward(scratch, this.gain);
    const cells = this.cells("td", (port) => portText(port, scratch));
    return choosable(html("tr", {}, cells), () => {
      writeBus(this.units, this.values, number);
      this.changed();
    });
  }

  cells(tag, textOf) {
    const { inputs, outputs } = this.network;
    return [...inputs, ...outputs].map((port, k) =>
      html(tag, k === inputs.length ? { class: "divides" } : {}, [textOf(port)]),
    );
  }

  markCurrent() {
    this.rows.forEach((row, k) => {
      row.setAttribute("aria-current", this.first + BigInt(k) === this.current);
    });
  }
}

/** One layer's weights, some rows at a time, in the order of the picture. */
class Matrix {
  constructor(network, stage) {
    Object.assign(this, { network, stage });
    byId("layer").max = network.depth;
    byId("layer").oninput = () => this.show(byId("layer").valueAsNumber, 0);
    byId("part").oninput = () => this.show(this.layer, byId("part").valueAsNumber);
    this.show(1, 0);
  }

  /** Turn to a pinned neuron's row, and mark it. */
  mark(unit) {
    const layer = unit === null ? 0 : this.network.columnOf(unit);
    if (layer && unit !== this.marked && !this.rows.has(unit)) {
      const row = this.stage.inOrder(this.network.unitsOf(layer)).indexOf(unit);
      this.show(layer, Math.floor(row / MATRIX_ROWS));
    }
    this.marked = unit;
    for (const [own, row] of this.rows) row.setAttribute("aria-current", own === unit);
  }

  show(layer, part) {
    const { network, stage } = this;
    const all = stage.inOrder(network.unitsOf(layer));
    const units = all.slice(part * MATRIX_ROWS, (part + 1) * MATRIX_ROWS);
    const first = network.layout === "skip" ? 0 : network.columnStarts[layer - 1];
    const width = network.columnStarts[layer] - first;
    const read = new Set(units.flatMap((unit) => network.row(unit).map(({ source }) => source)));
    const isWhole = width <= MOST_MATRIX_COLUMNS;
    const sources = stage.inOrder(isWhole ? range(width).map((k) => first + k) : [...read]);
    this.layer = byId("layer").value = layer;
    this.rows = new Map(units.map((unit) => [unit, this.row(unit, sources)]));
    Object.assign(byId("part"), { max: Math.ceil(all.length / MATRIX_ROWS) - 1, value: part });
    byId("parts").hidden = all.length <= MATRIX_ROWS;
    const headings = ["", ...sources.map((unit) => network.nameOf(unit)), "bias"];
    const head = html("thead", {}, [tableRow("th", headings)]);
    byId("matrix").replaceChildren(head, html("tbody", {}, this.rows.values()));
    byId("matrix-size").textContent =
      `Layer ${layer} of ${network.depth} is ${all.length} × ${width}: a row for each neuron,` +
      ` and a column for each value that ${isWhole ? "it may read" : "one of these rows reads"}.` +
      (sources.length > 3 ? " What does not fit scrolls sideways." : "");
  }

  row(unit, sources) {
    const { network, stage } = this;
    const entry = (value) => {
      const sign = value > 0 ? "positive" : value < 0 ? "negative" : "";
      return html("td", { class: sign }, [numeral(value)]);
    };
    const weights = new Map(network.row(unit).map(({ source, weight }) => [source, weight]));
    const label = html("span", { class: "aside" }, [` ${network.labels[unit]}`]);
    const row = html("tr", { "aria-current": unit === this.marked }, [
      html("th", { scope: "row" }, [network.nameOf(unit), label]),
      ...sources.map((source) => entry(weights.get(source) ?? 0)),
      entry(network.bias(unit)),
    ]);
    return choosable(row, () => {
      stage.press(unit);
      stage.reach(unit);
    });
  }
}
