// The truth table and the weight matrices.

const MOST_ROWS = 32;
const WEIGHTS_FOR_A_PAGE = 1_000_000;
const MOST_MATRIX_SIDE = 64;
const HEAT_MAP_SIDE = 480;

/** It shows one page of rows, which turns to the present inputs whenever they change. */
class TruthTable {
  constructor(network, values, changed) {
    Object.assign(this, { network, values, changed });
    this.scratch = new Float64Array(network.unitCount);
    // The first input is the most significant, and rows count up.
    this.units = [...network.inputs].reverse().flatMap((port) => port.units);
    this.rowCount = 1n << BigInt(this.units.length);
    const affordable = 2 ** Math.floor(Math.log2(WEIGHTS_FOR_A_PAGE / (network.weights.length + 1)));
    this.pageSize = BigInt(Math.min(clamp(affordable, 2, MOST_ROWS), 2 ** this.units.length));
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
    const text = (port) =>
      port.width > 1 ? portText(port, scratch) : reading(scratch[port.units[0]]);
    const row = html("tr", { tabindex: 0 }, this.cells("td", text));
    row.onclick = () => {
      writeBus(this.units, this.values, number);
      this.changed();
    };
    row.onkeydown = (event) => event.key === "Enter" && row.click();
    return row;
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

function showMatrix(network, layer) {
  const units = network.unitsOf(layer);
  const first = network.layout === "skip" ? 0 : network.columnStarts[layer - 1];
  const sources = range(network.columnStarts[layer] - first).map((k) => first + k);
  const isSmall = Math.max(units.length, sources.length) <= MOST_MATRIX_SIDE;
  byId("matrix").replaceChildren((isSmall ? matrixTable : heatMap)(network, units, sources));
  byId("matrix-size").textContent =
    `Layer ${layer} of ${network.depth} is ${units.length} × ${sources.length}:` +
    ` a row for each neuron, and a column for each value that it may read.` +
    (isSmall ? "" : " Positive weights are dark, and negative ones are light orange.");
}

function matrixTable(network, units, sources) {
  const entry = (value, divides = "") => {
    const sign = value > 0 ? "positive" : value < 0 ? "negative" : "";
    return html("td", { class: `${sign} ${divides}` }, [numeral(value)]);
  };
  const headings = [...sources.map((unit) => network.labels[unit]), "bias"].map((text) =>
    html("th", { scope: "col" }, [html("span", {}, [text])]),
  );
  const rows = units.map((unit) => {
    const weights = new Map(network.row(unit).map(({ source, weight }) => [source, weight]));
    return html("tr", {}, [
      html("th", { scope: "row" }, [network.labels[unit]]),
      ...sources.map((source) => entry(weights.get(source) ?? 0)),
      entry(network.bias(unit), "divides"),
    ]);
  });
  const head = html("thead", {}, [html("tr", {}, [html("th"), ...headings])]);
  return html("table", {}, [head, html("tbody", {}, rows)]);
}

function heatMap(network, units, sources) {
  const canvas = html("canvas", { width: HEAT_MAP_SIDE, height: HEAT_MAP_SIDE });
  const pen = canvas.getContext("2d");
  const [width, height] = [HEAT_MAP_SIDE / sources.length, HEAT_MAP_SIDE / units.length];
  units.forEach((unit, row) => {
    for (const { source, weight } of network.row(unit).filter((entry) => entry.weight)) {
      pen.fillStyle = weight > 0 ? `rgb(${FIRING})` : "#f0925e";
      const [x, y] = [(source - sources[0]) * width, row * height];
      pen.fillRect(x, y, Math.max(width, 2), Math.max(height, 2));
    }
  });
  return canvas;
}
