// The page's state is `values`, a number for each unit. A control writes to the sources and calls
// `recompute`, which runs the network and brings everything else up to date.

const UNIT_GAIN_POSITION = 70;
const POSITIONS_TO_HALVE = 15;

const data = await unpack(byId("data").textContent);
const network = new Network(data.network);
const values = new Float64Array(network.unitCount);
values.set(data.sources);

const picture = data.picture ? new Diagram(network, data.picture) : new Strips(network);
const stage = new Stage(network, picture, { changed: repaint, pressed: flip });
const hasTable = network.inputs.length > 0 && !network.registers.length && !network.hasRealPorts;
const table = hasTable ? new TruthTable(network, values, recompute) : null;
const clock = network.registers.length ? new Clock(network, values, recompute) : null;
const hasCurves = network.approximates?.ranges.length === network.sourceCount;
const curves = hasCurves ? new Curves(network, values, recompute) : null;
const portRows = addPorts();
setUpControls();
stage.measure();
const matrix = network.depth ? new Matrix(network, stage) : null;
stage.fit();
recompute();
new ResizeObserver(() => stage.resize()).observe(stage.element);
document.body.setAttribute("aria-busy", false);

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

function addPorts() {
  const add = (id, makeRow) => {
    byId(id).hidden = !network[id].length;
    return network[id].map((port) => makeRow(byId(id), port, values, recompute));
  };
  return [add("inputs", inputRow), add("outputs", outputRow), add("registers", registerRow)].flat();
}

function setUpControls() {
  byId("softness").value = network.adjustable === "sigmoid" ? UNIT_GAIN_POSITION : 0;
  byId("activation").hidden = !network.adjustable;
  byId("softness").oninput = soften;
  byId("clock").hidden = byId("history").hidden = !clock;
  byId("function").hidden = !curves;
  byId("truth").hidden = !table;
  byId("weights").hidden = !network.depth;
}

/** What the sums are multiplied by on their way into the sigmoid. */
function gain() {
  const position = byId("softness").valueAsNumber;
  return position ? 2 ** ((UNIT_GAIN_POSITION - position) / POSITIONS_TO_HALVE) : Infinity;
}

function recompute() {
  network.forward(values, gain());
  for (const update of portRows) update();
  table?.update(gain());
  clock?.update();
  curves?.update(gain());
  showActivation(gain());
  repaint();
}

function repaint() {
  picture.paint(values, stage.selected);
  if (stage.selected !== null) inspect(stage.selected);
  matrix?.mark(stage.isPinned ? stage.selected : null);
}

/** Back at the step, a step network's registers must hold bits again. */
function soften() {
  if (gain() === Infinity && network.isLogic) {
    for (const unit of network.unitsOf(0)) values[unit] = Number(values[unit] > 0.5);
  }
  recompute();
}

function flip(unit) {
  if (network.hasRealPorts) return;
  values[unit] = values[unit] > 0.5 ? 0 : 1;
  recompute();
}

function showActivation(gain) {
  const isStep = gain === Infinity;
  const heightAt = (z) => (isStep ? Number(z > 0) : sigmoid(gain * z));
  const points = range(121).map((k) => [k / 2, 24 - 24 * heightAt((k - 60) / 15)]);
  byId("curve").setAttribute("points", points.join(" "));
  byId("formula").textContent = isStep ? "fires when the sum > 0" : `σ(${timesGain("sum")})`;
  const names = new Set(range(network.depth).map((k) => network.activationOf(k + 1, gain)));
  const kinds = [...names].map((name) => ACTIVATIONS[name].legend());
  const rounds = names.has("sigmoid") && !curves ? "Bits and buses read above 0.5 as 1." : "";
  byId("legend").textContent = [picture.hint, ...kinds, rounds].join(" ");
}

function timesGain(text) {
  return gain() === 1 ? text : `${numeral(gain(), 3)}·${text}`;
}

/** The result comes first, where a long sum cannot push it out of sight. */
function inspect(unit) {
  const column = network.columnOf(unit);
  const [name, label] = [network.nameOf(unit), network.labels[unit]];
  const place = column ? `layer ${column}` : unit < network.inputBits ? "input" : "state";
  byId("name").textContent = name;
  byId("label").textContent = label === name ? "" : label;
  byId("place").textContent = stage.isPinned ? `${place}, pinned` : place;
  byId("outcome").textContent = column ? outcome(unit) : network.reading(values[unit]);
  byId("sum").textContent = column ? arithmetic(unit) : "";
}

/** Such as `w·x + b = 1 → fires`. */
function outcome(unit) {
  const sum = numeral(network.sum(unit, values));
  const activation = ACTIVATIONS[network.activationOf(network.columnOf(unit), gain())];
  return `w·x + b = ${sum}${activation.outcome(sum, values[unit])}`;
}

/** Such as `-2·a + -2·#4 + 3 = -2·1 + -2·0 + 3`. */
function arithmetic(unit) {
  const weights = new Map(network.row(unit).map(({ source, weight }) => [source, weight]));
  const sources = stage.inOrder([...weights.keys()]);
  const sumOf = (text) => {
    const products = sources.map((source) => `${numeral(weights.get(source))}·${text(source)}`);
    return [...products, numeral(network.bias(unit))].join(" + ");
  };
  return `${sumOf((k) => network.nameOf(k))} = ${sumOf((k) => network.reading(values[k]))}`;
}
