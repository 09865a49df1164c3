// The truth table and the weight matrices.

const MOST_ROWS = 32;
const ROWS_OF_A_LONG_TABLE = 16;
const WEIGHTS_FOR_A_PAGE = 1_000_000;
const MOST_MATRIX_SIDE = 64;
const HEAT_MAP_SIDE = 960;
const ROOM_FOR_A_NUMBER = 70;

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
    const text = (port) =>
      isBus(port) ? portText(port, scratch) : reading(scratch[port.units[0]]);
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

/** As a table with labels if that fits on the screen, and otherwise as a heat map. */
function showMatrix(network, layer) {
  const units = network.unitsOf(layer);
  const first = network.layout === "skip" ? 0 : network.columnStarts[layer - 1];
  const sources = range(network.columnStarts[layer] - first).map((k) => first + k);
  const holder = byId("matrix");
  const isSmall = Math.max(units.length, sources.length) <= MOST_MATRIX_SIDE;
  if (isSmall) holder.replaceChildren(matrixTable(network, units, sources));
  const fits = isSmall && holder.scrollWidth <= holder.clientWidth;
  if (!fits) holder.replaceChildren(heatMap(network, units, sources));
  byId("matrix-size").textContent =
    `Layer ${layer} of ${network.depth} is ${units.length} × ${sources.length}:` +
    ` a row for each neuron, and a column for each value that it may read.` +
    (fits ? "" : " Dark blue is positive, and light orange is negative.");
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
  Object.assign(pen, { font: "38px Arial", textAlign: "center", textBaseline: "middle" });
  const [width, height] = [HEAT_MAP_SIDE / sources.length, HEAT_MAP_SIDE / units.length];
  units.forEach((unit, row) => {
    for (const { source, weight } of network.row(unit).filter((entry) => entry.weight)) {
      pen.fillStyle = weight > 0 ? `rgb(${FIRING})` : "#f0925e";
      const [x, y] = [(source - sources[0]) * width, row * height];
      pen.fillRect(x, y, Math.max(width, 4), Math.max(height, 4));
      if (Math.min(width, height) < ROOM_FOR_A_NUMBER) continue;
      pen.fillStyle = weight > 0 ? "white" : "black";
      pen.fillText(numeral(weight, 2), x + width / 2, y + height / 2, width - 6);
    }
  });
  return canvas;
}
