// The clock, and the history of the ports by cycle.

const MOST_CYCLES_KEPT = 1000;

class Clock {
  cycle = 0;
  isRunning = false;
  timer = null;

  /** `changed` and `wasReset` run the network, and then call `update`. */
  constructor(network, values, changed, wasReset) {
    Object.assign(this, { network, values, changed, wasReset });
    this.opening = values.slice(0, network.sourceCount);
    this.ports = [...network.inputs, ...network.outputs];
    const headings = ["cycle", ...this.ports.map((port) => port.name)];
    this.rows = html("tbody");
    byId("cycles").append(html("thead", {}, [tableRow("th", headings)]), this.rows);
    this.ports.forEach((port, k) => {
      if (port.width === 1) byId("when").add(new Option(`when ${port.name} is 1`, k));
    });
    byId("when").onchange = () => this.filter(this.rows.children);
    byId("tick").onclick = () => this.tick();
    byId("run").onclick = () => this.setRunning(!this.isRunning);
    byId("reset").onclick = () => this.reset();
    byId("speed").onchange = () => this.setRunning(this.isRunning);
    byId("rest").textContent = network.inputs.length
      ? "At rest. Change an input to go on."
      : "At rest. Reset to start again.";
    // The next cycle would write over what is being typed.
    byId("registers").oninput = () => this.setRunning(false);
  }

  get nextState() {
    return this.network.nextStateUnits.map((unit) => this.values[unit]);
  }

  get isAtRest() {
    return this.nextState.every((value, k) => value === this.values[this.network.inputBits + k]);
  }

  tick() {
    this.values.set(this.nextState, this.network.inputBits);
    this.cycle += 1;
    this.changed();
  }

  reset() {
    this.setRunning(false);
    this.values.set(this.opening);
    this.cycle = 0;
    this.rows.replaceChildren();
    this.wasReset();
  }

  /** A run that is at rest waits for an input to change, if there is one. */
  setRunning(isWanted) {
    const isAtRest = this.isAtRest;
    this.isRunning = isWanted && (!isAtRest || this.network.inputs.length > 0);
    clearInterval(this.timer);
    const period = 1000 / byId("speed").value;
    this.timer = this.isRunning && !isAtRest ? setInterval(() => this.tick(), period) : null;
    byId("run").textContent = this.isRunning ? "Pause" : "Run";
  }

  /** The last row is the present cycle, and follows the inputs until the clock ticks. */
  update() {
    const row = tableRow("td", [this.cycle, ...this.ports.map((p) => portText(p, this.values))]);
    row.cycle = this.cycle;
    row.bits = this.ports.map((port) => this.values[port.units[0]] > 0.5);
    if (this.rows.lastChild?.cycle === this.cycle) this.rows.lastChild.remove();
    if (this.rows.children.length === MOST_CYCLES_KEPT) this.rows.firstChild.remove();
    this.rows.append(row);
    this.filter([row]);
    byId("cycle").textContent = this.cycle;
    byId("rest").hidden = !this.isAtRest;
    if (this.isAtRest || this.timer === null) this.setRunning(this.isRunning);
  }

  filter(rows) {
    const chosen = byId("when").value;
    for (const row of rows) row.hidden = chosen !== "" && !row.bits[chosen];
    byId("cycles").parentElement.scrollTop = byId("cycles").offsetHeight;
  }
}
