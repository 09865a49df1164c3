// The page's state is `values`, a number for each unit. A control writes to the sources and calls
// `recompute`, which runs the network and brings everything else up to date.

const UNIT_GAIN_POSITION = 70;
const POSITIONS_TO_HALVE = 15;
const MILLISECONDS_A_CYCLE = 150;

const data = await unpack(byId("data").textContent);
const network = new Network(data.network);
const values = new Float64Array(network.unitCount);
values.set(data.sources);
let cycle = 0;
let timer = null;

const picture = data.picture ? new Diagram(network, data.picture) : new Strips(network);
const stage = new Stage(network, picture, { changed: repaint, pressed: flip });
const hasTable = network.inputs.length > 0 && !network.registers.length && !network.hasRealPorts;
const table = hasTable ? new TruthTable(network, values, recompute) : null;
const portRows = addPorts();
setUpControls();
network.forward(values, gain());
stage.fit();
recompute();
showWeights();
new ResizeObserver(() => stage.fit()).observe(stage.element);
addEventListener("resize", showWeights);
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
  byId("clock").hidden = !network.registers.length;
  byId("tick").onclick = tick;
  byId("run").onclick = () => setRunning(timer === null);
  byId("reset").onclick = reset;
  // The next cycle would write over what is being typed.
  byId("registers").oninput = () => setRunning(false);
  byId("truth").hidden = !table;
  byId("weights").hidden = !network.depth;
  byId("layer").max = network.depth;
  byId("layer").oninput = showWeights;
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
  byId("cycle").textContent = cycle;
  showActivation(gain());
  repaint();
}

function repaint() {
  picture.paint(values, stage.selected);
  if (stage.selected !== null) inspect(stage.selected);
}

function showWeights() {
  if (network.depth) showMatrix(network, byId("layer").valueAsNumber);
}

/** Back at the step, a step network's registers must hold bits again. */
function soften() {
  if (gain() === Infinity && network.isLogic) {
    for (const unit of network.unitsOf(0)) values[unit] = Number(values[unit] > 0.5);
  }
  recompute();
}

function flip(unit) {
  if (unit >= network.inputBits) return;
  values[unit] = values[unit] > 0.5 ? 0 : 1;
  recompute();
}

function tick() {
  values.set(network.nextStateUnits.map((unit) => values[unit]), network.inputBits);
  cycle += 1;
  recompute();
}

function reset() {
  setRunning(false);
  values.set(network.initialState, network.inputBits);
  cycle = 0;
  recompute();
}

function setRunning(isRunning) {
  clearInterval(timer);
  timer = isRunning ? setInterval(tick, MILLISECONDS_A_CYCLE) : null;
  byId("run").textContent = isRunning ? "Pause" : "Run";
}

function showActivation(gain) {
  const isStep = gain === Infinity;
  const heightAt = (z) => (isStep ? Number(z > 0) : sigmoid(gain * z));
  const points = range(121).map((k) => [k / 2, 24 - 24 * heightAt((k - 60) / 15)]);
  byId("curve").setAttribute("points", points.join(" "));
  byId("formula").textContent = isStep ? "fires when the sum > 0" : `σ(${timesGain("sum")})`;
}

function timesGain(text) {
  return gain() === 1 ? text : `${numeral(gain(), 3)}·${text}`;
}

function inspect(unit) {
  const column = network.columnOf(unit);
  const source = unit < network.inputBits ? "input" : "state";
  byId("label").textContent = network.labels[unit];
  byId("place").textContent = column ? `layer ${column}` : source;
  byId("sum").textContent = column ? arithmetic(unit) : numeral(values[unit]);
  byId("sum").classList.remove("aside");
}

/** Such as `-2·1 + -2·0 + 3 = 1 → fires`. */
function arithmetic(unit) {
  const products = network.row(unit).map(({ weight, source }) => {
    return `${numeral(weight)}·${numeral(values[source], 3)}`;
  });
  const sum = numeral(network.sum(unit, values));
  const working = `${[...products, numeral(network.bias(unit))].join(" + ")} = ${sum}`;
  const activation = ACTIVATIONS[network.activationOf(network.columnOf(unit), gain())];
  return working + activation.outcome(sum, values[unit]);
}
