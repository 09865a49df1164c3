// An approximation along x: its target and the network, the parts of the sum, and the error.

const SLIDER_STEPS = [200, 20]; // As many as the saved samples have, for x and for y.
const MOST_PARTS = 200;
const PART_COLOURS = ["#e69f00", "#009e73", "#cc79a7"];

class Curves {
  constructor(network, values, edits, changed) {
    Object.assign(this, { network, values, edits, ranges: network.approximates.ranges });
    // A network of format version 1 was saved without samples of its target.
    const [low, high] = this.ranges[0];
    const even = range(201).map((k) => [low + ((high - low) * k) / 200, NaN]);
    this.samples = network.samples.length ? network.samples : even;
    this.magnitude = this.samples.reduce((most, row) => Math.max(most, Math.abs(row.at(-1))), 0);
    this.sliders = this.ranges.map((ends, unit) => this.addSlider(unit, ends, changed));
  }

  addSlider(unit, [low, high], changed) {
    const [name, max] = [this.network.nameOf(unit), SLIDER_STEPS[unit]];
    const slider = html("input", { type: "range", max, id: `slider${unit}`, autocomplete: "off" });
    slider.oninput = () => {
      this.values[unit] = Math.min(low + ((high - low) * slider.value) / max, high);
      changed();
    };
    const ends = [low, high].map((end) => html("span", {}, [numeral(end, 10)]));
    const label = html("label", { for: slider.id }, [name]);
    byId("sliders").append(label, slider, html("div", { class: "ends aside" }, ends));
    return slider;
  }

  update(gain) {
    const { network, values, ranges } = this;
    const outside = ranges.flatMap(([low, high], unit) => {
      this.sliders[unit].value = ((values[unit] - low) / (high - low)) * SLIDER_STEPS[unit];
      const span = `${numeral(low, 10)} to ${numeral(high, 10)}`;
      const isInside = low <= values[unit] && values[unit] <= high;
      return isInside ? [] : [`${network.nameOf(unit)} is outside ${span}`];
    });
    const warning = `${outside.join(", and ")}, so the output means nothing.`;
    byId("outside").textContent = outside.length ? warning : "";
    const y = ranges.length > 1 ? nearest(this.samples, (row) => row[1] - values[1])[1] : null;
    const key = [y, gain, this.edits.key].join();
    if (key !== this.key) this.draw(y, gain);
    this.key = key;
    this.read(nearest(this.points, (point) => point.x - values[0]), y);
  }

  /** The target is known only at its samples. */
  read({ x, target, error }, y) {
    const { network, values } = this;
    const place = (...point) => {
      const parts = this.ranges.map((_, k) => `${network.nameOf(k)} = ${numeral(point[k], 10)}`);
      return parts.join(", ");
    };
    const [here, sample] = [place(values[0], values[1]), place(x, y)];
    const against = `the target is ${numeral(target, 6)}, and the error ${numeral(error, 2)}`;
    const rest = `${here === sample ? "" : `. At the nearest sample, ${sample}`}, ${against}`;
    const output = numeral(values.at(-1), 6);
    byId("reading").textContent =
      `At ${here} the network gives ${output}${Number.isNaN(target) ? "" : rest}.`;
    byId("charts").style.setProperty("--cursor", `${clamp(this.across(values[0]), 0, 100)}%`);
  }

  /** With two variables, the curves are a slice through the surface at this y. */
  draw(y, gain) {
    const { network } = this;
    const slice = this.samples.filter((sample) => y === null || sample[1] === y);
    const points = slice.map((sample) => {
      const units = new Float64Array(network.unitCount);
      units.set(sample.slice(0, -1));
      network.forward(units, gain);
      const [target, output] = [withoutNoise(sample.at(-1), this.magnitude), units.at(-1)];
      const error = withoutNoise(output - target, this.magnitude);
      return { x: sample[0], target, output, error, units };
    });
    this.points = points;
    const curve = (kind, height) => ({ class: kind, heights: points.map(height) });
    const both = [curve("target", (p) => p.target), curve("network", (p) => p.output)];
    const errors = [curve("error", (p) => p.error)];
    // Every slice has the scale of the whole surface.
    const targets = network.samples.map((sample) => sample.at(-1));
    const error = withoutNoise(network.approximates.error, this.magnitude);
    byId("charts").replaceChildren(
      ...this.chart("The target in grey, and the network in blue", both, targets),
      ...this.chart(...this.parts()),
      ...this.chart("The error", errors, [-error, error]),
    );
  }

  /** A bump is a step less the next one, times the sum of the rises so far. */
  parts() {
    const { network, points } = this;
    const output = network.unitCount - 1;
    const rises = new Map(network.row(output).map(({ source, weight }) => [source, weight]));
    const units = network.depth === 2 && rises.size <= MOST_PARTS ? network.unitsOf(1) : [];
    const part = (height, k) => ({ stroke: PART_COLOURS[k % 3], heights: points.map(height) });
    if (network.approximates.fitted || network.activations[0] === "relu" || !units.length) {
      const terms = units.map((unit, k) => part((p) => (rises.get(unit) ?? 0) * p.units[unit], k));
      return ["Each neuron's part of the sum", terms];
    }
    let height = network.bias(output);
    const stepAt = (point, k) => (k < 0 ? 1 : k < units.length ? point.units[units[k]] : 0);
    const bumps = range(units.length + 1).map((k) => {
      height += rises.get(units[k - 1]) ?? 0;
      return part((point) => height * (stepAt(point, k - 1) - stepAt(point, k)), k);
    });
    return ["The bumps that add up to the network", bumps];
  }

  /** The lines stretch to any width. The numbers are outside the SVG, so that they do not. */
  chart(title, curves, alsoInScale = []) {
    const known = curves.filter(({ heights }) => !heights.some(Number.isNaN));
    if (!known.length) return [];
    const all = [alsoInScale, ...known.map(({ heights }) => heights)];
    const [low, high] = [Math.min, Math.max].map((end) => end(...all.map((each) => end(...each))));
    const down = (height) => 96 - (92 * (height - low)) / (high - low || 1);
    const lines = known.map(({ heights, ...look }) => {
      const corners = heights.map((height, k) => [this.across(this.points[k].x), down(height)]);
      return svg("polyline", { ...look, points: corners.join(" ") });
    });
    const frame = { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true };
    const rounded = (end) => numeral(Math.abs(end) < (high - low) / 1000 ? 0 : end, 3);
    const scale = [high, low].map((end) => html("span", {}, [rounded(end)]));
    return [
      html("p", { class: "aside" }, [title]),
      html("div", { class: "scale aside" }, scale),
      html("div", { class: "chart" }, [svg("svg", frame, lines)]),
    ];
  }

  /** In per cent of the range of x. */
  across(x) {
    const [low, high] = this.ranges[0];
    return (100 * (x - low)) / (high - low);
  }
}

function nearest(items, offset) {
  return items.reduce((a, b) => (Math.abs(offset(b)) < Math.abs(offset(a)) ? b : a));
}
