// A row for each port: its name, its value, and a button or a lamp for each bit.

const MOST_BITS_SHOWN = 32;

const isBus = (port) => port.width > 1 || port.kind === "signed";

/** A port's value as Python gives it: a bus is rounded to an integer, and one bit is not. */
function portText(port, values) {
  if (port.kind === "real") return numeral(values[port.units[0]], 6);
  if (!isBus(port)) return network.reading(values[port.units[0]]);
  const pattern = readBus(port.units, values);
  return String(port.kind === "signed" ? BigInt.asIntN(port.width, pattern) : pattern);
}

/** Each of these adds a row to `parent`, and returns a function that brings it up to date. */
function inputRow(parent, port, values, changed, showsBits = port.kind !== "real") {
  const buttons = !showsBits || port.width > MOST_BITS_SHOWN ? [] : bitsOf(port, "button");
  for (const { element, unit } of buttons) {
    element.onclick = () => {
      values[unit] = values[unit] > 0.5 ? 0 : 1;
      changed();
    };
  }
  const hasField = isBus(port) || port.takesReals || !buttons.length;
  const field = hasField ? valueField(port, values, changed) : null;
  const updateRow = addRow(parent, port, field?.elements ?? [], buttons, values);
  return () => {
    field?.update();
    updateRow();
  };
}

function registerRow(parent, port, values, changed) {
  return inputRow(parent, { ...port, takesReals: false }, values, changed, port.width === 1);
}

function outputRow(parent, port, values) {
  const lamps = port.kind === "real" || port.width > MOST_BITS_SHOWN ? [] : bitsOf(port, "span");
  const output = html("output", { "aria-label": port.name });
  const updateRow = addRow(parent, port, [output], lamps, values);
  return () => {
    output.textContent = portText(port, values);
    output.hidden = lamps.length === 1 && /^[01]$/.test(output.textContent);
    updateRow();
  };
}

function addRow(parent, port, fields, bits, values) {
  const elements = bits.map(({ element }) => element).reverse();
  const group = () => html("div", { class: port.width > 8 ? "bits wide" : "bits" }, elements);
  // Rows of eight are bytes, so the short row is the top one.
  if (bits.length > 8) elements[0].style.gridColumnStart = 8 - ((bits.length - 1) % 8);
  const name = html("span", { class: "name" }, [port.name]);
  const hex = port.width > 8 ? [html("span", { class: "hex aside" })] : [];
  const parts = [name, ...fields, ...hex, ...(bits.length > 1 ? [group()] : elements)];
  parent.append(html("div", { class: "port-row" }, parts));
  return () => {
    showBits(bits, values);
    for (const element of hex) {
      const digits = readBus(port.units, values).toString(16);
      element.textContent = `0x${digits.padStart(Math.ceil(port.width / 4), "0")}`;
    }
  };
}

function bitsOf(port, tag) {
  return port.units.map((unit, bit) => {
    const name = port.bitNames[bit];
    return { unit, element: html(tag, { class: "bit", title: name, "aria-label": name }) };
  });
}

function showBits(bits, values) {
  for (const { element, unit } of bits) {
    const isOn = values[unit] > 0.5;
    element.textContent = isOn ? "1" : "0";
    element.classList.toggle("on", isOn);
    if (element.onclick) element.setAttribute("aria-pressed", isOn);
  }
}

/** A number takes effect on Enter or on leaving the field, so that half of one never does. */
function valueField(port, values, changed) {
  // There is room for the longest decimal, and for up to 16 bits in binary.
  const longest = Math.max(Math.ceil(port.width * Math.log10(2)), Math.min(port.width, 16) + 1);
  const size = port.takesReals ? 12 : Math.min(longest + 2, 80);
  const field = html("input", { type: "text", size, "aria-label": port.name, autocomplete: "off" });
  const problem = html("span", { class: "problem", role: "alert" });
  const read = () => (port.takesReals ? readReal : readInteger)(field.value.trim(), port);
  const complain = (text = "") => {
    problem.textContent = text;
    field.setAttribute("aria-invalid", text !== "");
  };
  const text = () =>
    port.takesReals ? numeral(values[port.units[0]], 10) : portText(port, values);
  let shown = null;
  // What is typed, and any complaint about it, stays until the port has another value.
  const update = () => {
    if (shown === text()) return;
    field.value = shown = text();
    complain();
    if (document.activeElement === field) field.select();
  };
  field.discard = () => {
    shown = null;
    update();
  };
  // The first click selects all, or 5 typed next to 0 would give 50. Further ones place the caret.
  let wasClicked = false;
  field.onfocus = () => field.select();
  field.onblur = () => (wasClicked = false);
  field.onmouseup = (event) => {
    if (!wasClicked && field.value === shown) {
      event.preventDefault();
      field.select();
    }
    wasClicked = true;
  };
  field.onkeydown = (event) => {
    if (event.key === "Escape") field.discard();
  };
  field.oninput = () => complain(read().problem);
  field.onchange = () => {
    const { number, problem } = read();
    if (problem) return;
    if (port.takesReals) values[port.units[0]] = number;
    else writeBus(port.units, values, number);
    [shown, wasClicked] = [null, false];
    changed();
  };
  return { elements: [field, problem], update };
}

/** These two give the `number` that the text stands for, or the `problem` with it. */
function readReal(text) {
  const isNumber = text !== "" && Number.isFinite(Number(text));
  return isNumber ? { number: Number(text) } : { problem: "Type a number, such as 0.25." };
}

/** Hex and binary give the bits themselves, so 0xff is -1 in a signed byte. */
function readInteger(text, port) {
  const digits = text.replaceAll("_", "").replace("−", "-");
  if (/^0[01]+$/.test(digits)) return { problem: `For binary, type 0b${digits}.` };
  if (!/^(-?\d+|0x[\da-f]+|0b[01]+)$/i.test(digits)) {
    return { problem: "Type a number like 5, 0x1f or 0b101." };
  }
  const isSigned = port.kind === "signed" && !/^0[xb]/i.test(digits);
  const number = BigInt(digits);
  if ((isSigned ? BigInt.asIntN : BigInt.asUintN)(port.width, number) === number) return { number };
  const bits = port.width - isSigned;
  const [limit, most] = bits > 32 ? [`2^${bits}`, `2^${bits} - 1`] : [2 ** bits, 2 ** bits - 1];
  return { problem: `This holds ${isSigned ? `-${limit}` : 0} to ${most}.` };
}
