// Making elements and writing numbers. Strings become text nodes, never markup.

const byId = (id) => document.getElementById(id);

function html(tag, attributes = {}, children = []) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, children = []) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function filled(element, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children) element.append(child);
  return element;
}

function numeral(value, digits = 4) {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(digits)));
}

/** A unit's value. A sigmoid's long tail is of no interest, so it gets a fixed few places. */
function reading(value) {
  return Number.isInteger(value) ? String(value) : value.toFixed(2);
}

function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}
