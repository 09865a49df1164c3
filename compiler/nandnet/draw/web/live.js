// The live network, which the page shows once and the playground after every compile.
//
// Its state is `values`, a number for each unit. A control writes to the sources or to the weights
// and calls `recompute`, which runs the network and brings everything else up to date.

const UNIT_GAIN_POSITION = 70;
const POSITIONS_TO_HALVE = 15;

let network, values, picture, stage, edits, table, matrix, clock, curves, portRows;

/** Put a network in the place of the one before. `data` is from `live_data` in page.py. */
function show(data) {
  clock?.setRunning(false);
  stage?.close();
  byId("live").replaceChildren(byId("blank").content.cloneNode(true));
  network = new Network(data.network);
  values = new Float64Array(network.unitCount);
  values.set(data.sources);
  picture = data.picture ? new Diagram(network, data.picture) : new Strips(network);
  stage = new Stage(network, picture, { changed: repaint, pressed: flip });
  edits = new Edits(network, recompute);
  const hasTable = network.inputs.length > 0 && !network.registers.length && !network.hasRealPorts;
  const hasCurves = network.approximates?.ranges.length === network.sourceCount;
  table = hasTable ? new TruthTable(network, values, edits, startOver) : null;
  matrix = network.depth ? new Matrix(network, stage, edits) : null;
  clock = network.registers.length ? new Clock(network, values, recompute, startOver) : null;
  curves = hasCurves ? new Curves(network, values, edits, recompute) : null;
  portRows = addPorts();
  setUpControls();
  stage.open();
  recompute();
}

function addPorts() {
  const add = (id, makeRow) => {
    byId(id).hidden = !network[id].length;
    return network[id].map((port) => makeRow(byId(id), port, values, recompute));
  };
  return [add("inputs", inputRow), add("outputs", outputRow), add("registers", registerRow)].flat();
}

function setUpControls() {
  const isSigmoid = network.adjustable === "sigmoid";
  byId("softness").value = isSigmoid ? UNIT_GAIN_POSITION : 0;
  byId("softness").oninput = soften;
  byId("own-gain").hidden = !isSigmoid;
  byId("own-gain").style.setProperty("--share", UNIT_GAIN_POSITION / byId("softness").max);
  byId("own-gain").onclick = () => {
    byId("softness").value = UNIT_GAIN_POSITION;
    soften();
  };
  byId("activation").hidden = !network.adjustable;
  byId("clock").hidden = byId("history").hidden = !clock;
  byId("function").hidden = !curves;
  byId("truth").hidden = !table;
  byId("weights").hidden = !matrix;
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
  edits.report(table?.differences());
  showActivation(gain());
  repaint();
}

/** After every source was set at once, nothing that was typed for one of them stays. */
function startOver() {
  for (const field of document.querySelectorAll(".port-row input")) field.discard();
  recompute();
}

function repaint() {
  picture.paint(values, stage.selected);
  if (stage.selected !== null) inspect(stage.selected);
  offerFields(stage.pinned);
  matrix?.mark(stage.pinned);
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

/** They are made once for each pinned neuron, so that typing keeps its place. */
function offerFields(unit) {
  if (byId("fields").unit === unit) return;
  const labelled = ({ parameter, source }) => {
    const name = source === undefined ? "bias" : `from ${network.nameOf(source)}`;
    return html("label", {}, [name, edits.field(parameter, name)]);
  };
  const isNeuron = unit !== null && unit >= network.sourceCount;
  const terms = isNeuron ? [...termsOf(unit), { parameter: network.biasParameter(unit) }] : [];
  byId("fields").unit = unit;
  byId("fields").replaceChildren(...terms.map(labelled));
}

/** A neuron's row, in the picture's order. */
function termsOf(unit) {
  const terms = new Map(network.row(unit).map((term) => [term.source, term]));
  return stage.inOrder([...terms.keys()]).map((source) => terms.get(source));
}

/** Such as `w·x + b = 1 → fires`. */
function outcome(unit) {
  const name = network.activationOf(network.columnOf(unit), gain());
  const sum = numeral(network.sum(unit, values, name));
  return `w·x + b = ${sum}${ACTIVATIONS[name].outcome(sum, values[unit])}`;
}

/** Such as `-2·a + -2·#4 + 3 = -2·1 + -2·0 + 3`. */
function arithmetic(unit) {
  const terms = termsOf(unit);
  const sumOf = (text) => {
    const products = terms.map(({ weight, source }) => `${numeral(weight)}·${text(source)}`);
    return [...products, numeral(network.bias(unit))].join(" + ");
  };
  return `${sumOf((k) => network.nameOf(k))} = ${sumOf((k) => network.reading(values[k]))}`;
}
