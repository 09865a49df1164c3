// The forward pass, from the real weights. Units are numbered as in Python: input bits, state
// bits, then each layer's neurons. Column 0 is the sources, and column k is layer k.

/** As in ir/activations.py. `outcome` is what the inspector writes after a neuron's sum. */
const ACTIVATIONS = {
  step: {
    compute: (sum) => (sum > 0 ? 1 : 0),
    legend: () => "A neuron fires, and is dark, when its sum is above 0.",
    outcome: (sum, value) => ` → ${value ? "fires" : "does not fire"}`,
  },
  sigmoid: {
    compute: (sum, gain) => sigmoid(gain * sum),
    legend: () => `A neuron gives σ(${timesGain("sum")}), and is darker nearer 1.`,
    outcome: (sum, value) => ` → σ(${timesGain(sum)}) = ${network.reading(value)}`,
  },
  relu: {
    compute: (sum) => Math.max(sum, 0),
    legend: () => "A ReLU gives max(0, sum), and is darker for more.",
    outcome: (sum, value) => ` → max(0, ${sum}) = ${network.reading(value)}`,
  },
  linear: {
    compute: (sum) => sum,
    legend: () => "A linear neuron gives its sum.",
    outcome: () => "",
  },
};

class Network {
  constructor(data) {
    Object.assign(this, data);
    this.sourceCount = data.layerStarts[0];
    this.unitCount = data.layerStarts.at(-1);
    this.columnStarts = [0, ...data.layerStarts];
    this.depth = data.layerStarts.length - 1;
    this.offsets = runningTotals([0].concat(data.fanIns));
    this.sources = runningTotals(data.sourceSteps);
    this.setParameters(Float64Array.from(data.weights.concat(data.biases)));
    this.inputBits = this.sourceCount - data.initialState.length;
    const outputBits = data.outputUnits.length - data.initialState.length;
    this.nextStateUnits = data.outputUnits.slice(outputBits);
    // The slider acts on the sigmoid layers or, if there are none, on the steps.
    this.adjustable = ["sigmoid", "step"].find((name) => data.activations.includes(name));
    const ports = [...data.inputs, ...data.outputs];
    this.hasRealPorts = ports.some((port) => port.kind === "real");
    attachUnits([...data.inputs, ...data.registers], (bit) => bit);
    attachUnits(data.outputs, (bit) => data.outputUnits[bit]);
  }

  /** The weights, and then the biases. */
  setParameters(parameters) {
    this.parameters = parameters;
    this.weights = parameters.subarray(0, this.sources.length);
    this.biases = parameters.subarray(this.sources.length);
    return this;
  }

  /** The same network, with parameters of its own. */
  copy() {
    return Object.assign(Object.create(Network.prototype), this).setParameters(
      this.parameters.slice(),
    );
  }

  /** Fill in every neuron's value from those of the sources. */
  forward(values, gain) {
    for (let layer = 1; layer <= this.depth; layer++) {
      const name = this.activationOf(layer, gain);
      const { compute } = ACTIVATIONS[name];
      for (let unit = this.layerStarts[layer - 1]; unit < this.layerStarts[layer]; unit++) {
        values[unit] = compute(this.sum(unit, values, name), gain);
      }
    }
  }

  /** An infinite gain is the step. */
  activationOf(layer, gain) {
    const name = this.activations[layer - 1];
    if (name !== this.adjustable) return name;
    return gain === Infinity ? "step" : "sigmoid";
  }

  /** w·x + b. Where rounding could have changed its sign, it is added again exactly. */
  sum(unit, values, activation) {
    const row = unit - this.sourceCount;
    const start = this.offsets[row];
    const stop = this.offsets[row + 1];
    let sum = 0;
    let magnitude = Math.abs(this.biases[row]);
    for (let entry = start; entry < stop; entry++) {
      const term = this.weights[entry] * values[this.sources[entry]];
      sum += term;
      magnitude += Math.abs(term);
    }
    sum += this.biases[row];
    if (this.hasRealPorts && activation !== "step") return withoutNoise(sum, magnitude);
    if (Math.abs(sum) > magnitude * (stop - start + 1) * Number.EPSILON) return sum;
    const terms = this.row(unit).map(({ weight, source }) => weight * values[source]);
    return exactSum([...terms, this.biases[row]]);
  }

  row(unit) {
    const start = this.offsets[unit - this.sourceCount];
    return range(this.fanIns[unit - this.sourceCount]).map((k) => ({
      parameter: start + k,
      weight: this.weights[start + k],
      source: this.sources[start + k],
    }));
  }

  /** The one short name of a unit, as `short_names` in weights.py gives it. */
  nameOf(unit) {
    return this.sourceNames[unit] ?? `#${unit}`;
  }

  /** A unit's value, rounded alike everywhere. Near a bit, a long tail is of no interest. */
  reading(value) {
    return this.hasRealPorts || Number.isInteger(value) ? numeral(value) : value.toFixed(3);
  }

  isRelay(unit) {
    return this.relays[unit - this.sourceCount] === 1;
  }

  bias(unit) {
    return this.biases[unit - this.sourceCount];
  }

  biasParameter(unit) {
    return this.weights.length + unit - this.sourceCount;
  }

  /** How dark a value is, from 0 to 1. A ReLU has no highest value, so it never gets there. */
  shade(value, column) {
    return this.activations[column - 1] === "relu" ? 1 - 0.5 ** value : clamp(value, 0, 1);
  }

  columnOf(unit) {
    return this.layerStarts.findIndex((start) => unit < start);
  }

  columnSize(column) {
    return this.columnStarts[column + 1] - this.columnStarts[column];
  }

  unitsOf(column) {
    return range(this.columnSize(column)).map((k) => this.columnStarts[column] + k);
  }
}

function sigmoid(z) {
  return 1 / (1 + Math.exp(-z));
}

/** What is left when real numbers of this magnitude cancel is only their rounding. */
function withoutNoise(value, magnitude) {
  return Math.abs(value) < 1e-12 * magnitude ? 0 : value;
}

/** Shewchuk's summation: the total is kept as partial sums that share no digits. */
function exactSum(terms) {
  let partials = [];
  for (let total of terms) {
    const kept = [];
    for (const partial of partials) {
      const rounded = total + partial;
      const taken = rounded - total;
      const lost = total - (rounded - taken) + (partial - taken);
      if (lost !== 0) kept.push(lost);
      total = rounded;
    }
    partials = [...kept, total];
  }
  return partials.reduceRight((total, partial) => total + partial, 0);
}

/** A bus is a BigInt, because a Number is exact only to 53 bits. */
function readBus(units, values) {
  const digits = units.map((unit) => (values[unit] > 0.5 ? 1 : 0)).reverse();
  return BigInt(`0b0${digits.join("")}`);
}

function writeBus(units, values, number) {
  const digits = BigInt.asUintN(units.length, number).toString(2);
  units.forEach((unit, bit) => (values[unit] = Number(digits.at(-1 - bit) ?? 0)));
}

function attachUnits(ports, unitOfBit) {
  let start = 0;
  for (const port of ports) {
    port.units = range(port.width).map((bit) => unitOfBit(start + bit));
    start += port.width;
  }
}

function runningTotals(steps) {
  let total = 0;
  return Int32Array.from(steps, (step) => (total += step));
}

function range(count) {
  return Array.from({ length: count }, (_, k) => k);
}
