// The editor: line numbers, colour, and a mark at an error. The textarea does the editing.

const KEYWORDS = "module import as const wire reg next for in if elif else signed inputs? outputs?";
const WORD_SIGNS = "and or not xor xnor nand nor iff implies";
const anyWord = (words) => new RegExp(`\\b(?:${words.replaceAll(" ", "|")})\\b`);
const TOKENS = {
  comment: /(?:#|\/\/).*|\/\*[^]*?\*\//,
  string: /"[^"\n]*"/,
  keyword: anyWord(KEYWORDS),
  number: /\d\w*(?:\.\d+)?|\b(?:true|false)\b/,
  sign: new RegExp(`${anyWord(WORD_SIGNS).source}|[^\\p{L}\\p{M}\\w\\s()[\\]{},;=]`, "u"),
  call: /[\p{L}_][\p{L}\p{M}\w]*(?=\()/u,
  word: /[\p{L}_][\p{L}\p{M}\w]*/u,
};
const TOKEN = new RegExp(
  [...Object.entries(TOKENS).map(([kind, { source }]) => `(?<${kind}>${source})`), "[^]"].join("|"),
  "gu",
);

class Editor {
  /** The stretch of the text that an error marks. */
  marked = null;

  constructor(changed) {
    this.area = byId("text");
    this.area.oninput = () => {
      this.mark(null);
      changed();
    };
    this.area.onbeforeinput = (event) => {
      if (event.inputType !== "insertLineBreak") return;
      const line = this.text.slice(0, this.area.selectionStart).split("\n").at(-1);
      const indent = line.match(/^[ \t]*/)[0] + (line.endsWith("{") ? "    " : "");
      if (!indent) return;
      event.preventDefault();
      document.execCommand("insertText", false, `\n${indent}`);
    };
  }

  get text() {
    return this.area.value;
  }

  set text(text) {
    this.area.value = text;
    this.mark(null);
  }

  /** As if it were typed, so that Ctrl-Z takes it back. */
  replace({ start, end }, text) {
    this.area.focus();
    this.area.setSelectionRange(start, end);
    document.execCommand("insertText", false, text);
  }

  /** A place counts lines and characters from 1, as Python does. A textarea counts UTF-16. */
  mark(place) {
    this.marked = null;
    const lines = this.text.split("\n");
    if (place?.line <= lines.length) {
      const first = lines.slice(0, place.line - 1).reduce((sum, line) => sum + line.length + 1, 0);
      const rest = [...this.text.slice(first)];
      const at = (characters) => first + rest.slice(0, characters).join("").length;
      const [from, length] = place.column ? [place.column - 1, place.length] : [0, 0];
      this.marked = { start: at(from), end: at(from + length) };
    }
    this.area.setAttribute("aria-invalid", this.marked !== null);
    byId("lines").replaceChildren(...colouredLines(this.text, this.marked));
    byId("lines").children[place?.line - 1]?.classList.add("wrong");
  }
}

function colouredLines(text, marked) {
  const lines = [html("div")];
  const { start, end } = marked ?? { start: Infinity, end: Infinity };
  const add = (piece, kind, isMarked) => {
    piece.split("\n").forEach((part, k) => {
      if (k) lines.push(html("div"));
      const shown = kind && kind !== "word" ? html("span", { class: kind }, [part]) : part;
      if (part) lines.at(-1).append(isMarked ? html("mark", {}, [shown]) : shown);
    });
  };
  for (const { 0: token, index, groups } of text.matchAll(TOKEN)) {
    const kind = Object.keys(groups).find((name) => groups[name]);
    const [from, to] = [start, end].map((at) => clamp(at - index, 0, token.length));
    add(token.slice(0, from), kind, false);
    add(token.slice(from, to), kind, true);
    add(token.slice(to), kind, false);
  }
  return lines;
}
