// Changing a weight or a bias by hand.
//
// Every element that shows parameter 7 of the network has `data-parameter="7"`, and follows it.

class Edits {
  /** The new value of each parameter that differs from the original's. */
  changes = new Map();

  constructor(network, changed) {
    Object.assign(this, { network, changed, original: network.copy() });
    byId("restore").onclick = () => {
      for (const parameter of this.changes.keys()) {
        this.set(parameter, this.original.parameters[parameter]);
      }
      changed();
    };
  }

  /** It is another text whenever the network is another. */
  get key() {
    return [...this.changes].join();
  }

  set(parameter, value) {
    this.network.parameters[parameter] = value;
    if (value === this.original.parameters[parameter]) this.changes.delete(parameter);
    else this.changes.set(parameter, value);
    for (const element of document.querySelectorAll(`[data-parameter="${parameter}"]`)) {
      this.fill(element, parameter);
    }
  }

  /** A field takes effect at once, so that holding an arrow key shows a gradual change. */
  field(parameter, name) {
    const field = html("input", { type: "number", step: 0.1, "aria-label": name });
    field.oninput = () => {
      if (!Number.isFinite(field.valueAsNumber)) return;
      this.set(parameter, field.valueAsNumber);
      this.changed();
    };
    field.onblur = () => this.fill(field, parameter);
    return this.fill(field, parameter);
  }

  fill(element, parameter) {
    const value = this.network.parameters[parameter];
    element.dataset.parameter = parameter;
    element.classList.toggle("edited", this.changes.has(parameter));
    element.classList.toggle("positive", value > 0);
    element.classList.toggle("negative", value < 0);
    if (element.matches("input")) {
      if (element !== document.activeElement) element.value = numeral(value, 6);
      element.style.setProperty("--digits", Math.max(element.value.length, 4));
    } else if (element instanceof SVGElement) {
      const label = element.querySelector("text");
      if (label) label.textContent = numeral(value, 3).replace("-", "−");
    } else {
      element.textContent = numeral(value);
    }
    return element;
  }

  report(effect = "") {
    const count = this.changes.size;
    document.body.classList.toggle("has-edits", count > 0);
    byId("edits").hidden = !count;
    byId("effect").textContent = `${count} ${count === 1 ? "edit" : "edits"}. ${effect}`;
  }
}
