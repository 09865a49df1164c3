// The playground: each change to the text or the options is compiled, and `show`n.

const PAUSE_AFTER_A_KEY = 25;
const LIVE_TABS = ["network", "matrices", "table"];

const start = JSON.parse(document.body.dataset.start);
const storageKey = JSON.stringify(["nandnet", start.followed, start.text, start.options]);
/** What survives a reload. `inputs` has each input bit that was ever shown, by name. */
const work = {
  text: start.text ?? start.examples.full_adder,
  options: start.options,
  tab: "network",
  inputs: [],
  ...JSON.parse(localStorage.getItem(storageKey)),
};
const editor = new Editor(compileSoon);
const [compiles, figures] = [new Channel(showProgress), new Channel()];
const tabs = [...byId("tabs").children];
/** The answer that is in view, with its `version`. */
let good = null;
let [stamp, pause, lastDraft] = ["", null, null];

setUpOptions();
setUpTabs();
setUpDownloads();
addEventListener("pagehide", save);
if (start.followed) setUpFollowing();
else setUpEditing();

function setUpEditing() {
  const menu = byId("examples");
  for (const name in start.examples) menu.add(new Option(name.replaceAll("_", " "), name));
  menu.onchange = () => {
    editor.replace({ start: 0, end: editor.text.length }, start.examples[menu.value]);
    editor.area.setSelectionRange(0, 0);
    byId("editor").scrollTop = 0;
    menu.value = "";
  };
  editor.text = work.text;
  compile();
}

function setUpFollowing() {
  byId("title").textContent = `Following ${start.followed}`;
  byId("examples").hidden = editor.area.readOnly = true;
  editor.area.placeholder = "This file is long or is not text, so it is not shown.";
  follow((text, newStamp) => {
    [editor.text, stamp] = [text, newStamp];
    compile();
  }, showError);
}

function setUpOptions() {
  const { elements } = byId("options");
  for (const name in work.options) if (elements[name]) elements[name].value = work.options[name];
  // NANDs cannot be flat, so one of the two gives way, and the controls say what is in view.
  const settle = (changed) => {
    if (elements.neurons.value !== "nand" || elements.goal.value !== "flat") return;
    if (changed === "neurons") elements.goal.value = "size";
    else elements.neurons.value = "threshold";
  };
  settle();
  byId("options").onchange = ({ target }) => {
    settle(target.name);
    compile();
  };
}

function chosenOptions() {
  const { neurons, layout, goal, opt } = byId("options").elements;
  return { neurons: neurons.value, layout: layout.value, goal: goal.value, opt: Number(opt.value) };
}

function save() {
  const bits = range(network?.inputBits ?? 0).map((unit) => [network.labels[unit], values[unit]]);
  work.inputs = [...new Map([...work.inputs, ...bits])];
  Object.assign(work, { text: editor.text, options: chosenOptions() });
  localStorage.setItem(storageKey, JSON.stringify(work));
}

// Compiling

function compileSoon() {
  compiles.cancel();
  document.body.setAttribute("aria-busy", true);
  clearTimeout(pause);
  pause = setTimeout(compile, PAUSE_AFTER_A_KEY);
}

/** Optimising takes longer than a key does, so a circuit that has changed is first shown at -O0. */
async function compile() {
  if (chosenOptions().opt > 0) {
    const draft = await request({ opt: 0 });
    if (!draft) return;
    if (draft.error?.place || draft.hasOwnWeights) return finish(draft);
    if (draft.error) {
      showError(draft.error); // It may only be too large until it is optimised.
    } else {
      showNotes(draft.notes);
      if (draft.key !== lastDraft?.key) showAnswer(draft, "not optimised yet");
      lastDraft = draft;
    }
  }
  const answer = await request();
  if (answer) finish(answer);
}

async function request(changes = {}) {
  const version = { text: editor.text, stamp, ...chosenOptions(), ...changes };
  document.body.setAttribute("aria-busy", true);
  const answer = await compiles.ask({ version });
  save();
  // The key is taken now, because showing a network adds to its data.
  return answer && { version, key: JSON.stringify(answer.live?.network), ...answer };
}

function finish(answer) {
  document.body.setAttribute("aria-busy", false);
  if (answer.error) return showError(answer.error);
  showNotes(answer.notes);
  showAnswer(answer, answer.check ?? "its own weights, with nothing to prove");
}

function showProgress({ progress, share }) {
  byId("task").textContent = progress;
  if (share === null) byId("share").removeAttribute("value");
  else byId("share").value = share;
}

function showNotes(notes) {
  editor.mark(null);
  const usual = `The network follows as you ${start.followed ? "save the file" : "type"}.`;
  const texts = notes.length ? notes : [usual];
  showMessages(texts.map((text) => html("p", { class: "aside" }, withCode(text))));
}

/** A change that leaves the network as it was also leaves its zoom, its clock and its edits. */
function showAnswer(answer, verdict) {
  const { live, neurons, size, views, hasOwnWeights } = answer;
  if (answer.key !== good?.key) showKeepingInputs(live);
  good = answer;
  byId("neurons").textContent = `${neurons.toLocaleString("en")} neuron${neurons === 1 ? "" : "s"}`;
  byId("size").textContent = size;
  byId("verdict").textContent = verdict;
  byId("verdict").classList.toggle("proved", verdict.startsWith("proved"));
  for (const group of byId("options").children) group.disabled = hasOwnWeights;
  const applies = { network: true, matrices: matrix, table };
  for (const tab of tabs) tab.hidden = !applies[tab.value] && !views.includes(tab.value);
  showTab();
}

function showKeepingInputs(live) {
  const before = network && { kind: network.adjustable, softness: byId("softness").value };
  const scroll = scrollY;
  // A picture is measured as it is made, so it must be in sight.
  byId("live").dataset.tab = "network";
  show(live);
  const kept = new Map(work.inputs);
  for (const port of network.inputs) {
    for (const unit of port.units) {
      const value = kept.get(network.labels[unit]) ?? values[unit];
      values[unit] = port.takesReals ? value : Number(value > 0.5);
    }
  }
  clock?.opening.set(values.subarray(0, network.inputBits));
  if (before && before.kind === network.adjustable) byId("softness").value = before.softness;
  byId("restore").addEventListener("click", showTab);
  recompute();
  scrollTo(0, scroll);
}

function hintButtons({ hint, fixes = [] }) {
  const buttons = fixes.map((code) => {
    const button = html("button", { title: "Put this in the marked place" }, [code]);
    button.onclick = () => editor.marked && editor.replace(editor.marked, code);
    return button;
  });
  const skip = byId("options").querySelector("[value=skip]");
  if (hint?.includes("--layout skip") && !skip.checked) {
    const button = html("button", {}, ["--layout skip"]);
    button.onclick = () => {
      skip.checked = true;
      compile();
    };
    buttons.push(button);
  }
  return buttons;
}

function showError(error) {
  const { message, hint, place, elsewhere } = error;
  editor.mark(place);
  const line = place?.line ? `Line ${place.line}: ` : "";
  showMessages([
    html("p", { class: "cause" }, [line, ...withCode(message)]),
    elsewhere && html("pre", {}, [elsewhere]),
    hint && html("p", {}, withCode(hint)),
    ...hintButtons(error),
    good && html("p", { class: "aside" }, ["The network in view is the last one that worked."]),
  ]);
  byId("messages").classList.add("broken");
}

function showMessages(elements) {
  byId("messages").classList.remove("broken");
  byId("messages").replaceChildren(...elements.filter(Boolean));
}

/** Messages quote code in backticks. */
function withCode(text) {
  return text.split(/`([^`]*)`/).map((part, k) => (k % 2 ? html("code", {}, [part]) : part));
}

// Tabs and downloads

function setUpTabs() {
  for (const tab of tabs) {
    tab.hidden = true;
    tab.onclick = () => {
      work.tab = tab.value;
      showTab();
    };
    tab.onkeydown = ({ key }) => {
      const shown = tabs.filter((each) => !each.hidden);
      const next = shown[shown.indexOf(tab) + { ArrowLeft: -1, ArrowRight: 1 }[key]];
      next?.focus();
      next?.click();
    };
  }
}

/** The chosen tab comes back when it applies again. */
function presentTab() {
  return tabs.find((tab) => tab.value === work.tab && !tab.hidden)?.value ?? "network";
}

async function showTab() {
  const name = presentTab();
  const isLive = LIVE_TABS.includes(name);
  for (const tab of tabs) tab.setAttribute("aria-selected", tab.value === name);
  if (byId("figure").dataset.tab !== name) byId("figure").replaceChildren();
  byId("live").dataset.tab = isLive ? name : "figure";
  Object.assign(byId("figure"), { hidden: isLive }).dataset.tab = name;
  if (name === "matrices") matrix.scrollToWeights();
  if (isLive) return figures.cancel();
  const answer = await figures.ask(fileJob(".svg"));
  if (!answer) return;
  const { file, error, notes = [error.message] } = answer;
  const image = file && html("img", { src: `data:image/svg+xml;base64,${file}`, alt: name });
  // A wide picture shrinks to fit, but not past reading.
  image?.addEventListener("load", () => (image.style.minWidth = `${0.6 * image.naturalWidth}px`));
  const captions = notes.map((text) => html("p", {}, withCode(text)));
  byId("figure").replaceChildren(...(image ? [image] : []), ...captions);
}

/** A file holds the network that is in view, with any edited weights. */
function fileJob(suffix) {
  const tab = suffix === ".svg" ? presentTab() : "network";
  const view = { matrices: "weights", table: "network" }[tab] ?? tab;
  return { version: good.version, view, suffix, edits: [...edits.changes] };
}

function setUpDownloads() {
  for (const button of byId("downloads").querySelectorAll("button")) {
    button.hidden = button.value === ".bool" && Boolean(start.followed);
    button.onclick = () => download(button.value);
  }
}

async function download(suffix) {
  let contents = editor.text;
  if (suffix !== ".bool") {
    if (!good) return;
    const { file, error } = await new Channel().ask(fileJob(suffix));
    if (error) return showError(error);
    contents = fromBase64(file);
  }
  const href = URL.createObjectURL(new Blob([contents]));
  html("a", { href, download: `${good?.name ?? "circuit"}${suffix}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
