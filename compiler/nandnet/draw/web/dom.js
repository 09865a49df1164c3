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

function tableRow(tag, texts) {
  return html("tr", {}, texts.map((text) => html(tag, {}, [text])));
}

/** A row that acts as a button. */
function choosable(row, choose) {
  row.onclick = (event) => event.target.matches("input") || choose();
  row.onkeydown = (event) => {
    if (event.target !== row || (event.key !== "Enter" && event.key !== " ")) return;
    event.preventDefault();
    choose();
  };
  return filled(row, { tabindex: 0 });
}

function numeral(value, digits = 4) {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(digits)));
}

function fromBase64(text) {
  return Uint8Array.from(atob(text), (char) => char.charCodeAt(0));
}

function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}
