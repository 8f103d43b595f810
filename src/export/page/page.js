// Lays out what kiln-picture-html.c has written. Names only ever go into textContent and attributes.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const VALUES_PER_BOX = 6;
const LEAST_BOX_PIXELS = 1.5;
const LEAST_LABELLED_PIXELS = 28;

const get = (id) => document.getElementById(id);
const flames = data.flames.map(readBoxes);
const state = { inverted: false, zoomed: flames[0][0], matches: null };
const tables = data.sections.map(addSection);

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function setColors(element, colors) {
  colors.split(" ").forEach((color, i) =>
    element.style.setProperty(["--fill", "--text", "--dark-fill", "--dark-text"][i], color));
  element.classList.add("colored");
  return element;
}

// Boxes come in preorder. Each is placed after its earlier siblings.
function readBoxes(flame) {
  const boxes = [], path = [];
  for (let i = 0; i < flame.boxes.length; i += VALUES_PER_BOX) {
    const [depth, width, ...texts] = flame.boxes.slice(i, i + VALUES_PER_BOX);
    const [label, name, costs, colors] = texts.map((index) => data.strings[index]);
    const parent = path[depth - 1], x = parent ? parent.next : 0;
    if (parent) parent.next += width;
    boxes.push(path[depth] = { index: boxes.length, depth, x, next: x, width, label, name, costs, colors, parent });
  }
  return boxes;
}

function showTooltip(box, x, y) {
  const tooltip = get("tooltip");
  tooltip.replaceChildren(make("strong", {}, box.name), box.costs);
  tooltip.hidden = false;
  tooltip.style.left = "0";
  tooltip.style.left = `${Math.max(0, Math.min(x + 12, innerWidth - tooltip.offsetWidth - 20))}px`;
  tooltip.style.top = `${y + 16 + tooltip.offsetHeight > innerHeight ? y - tooltip.offsetHeight - 8 : y + 16}px`;
}

function hideTooltip() {
  get("tooltip").hidden = true;
}

function makeBox(box, left, width, pixels) {
  const labelled = width * pixels >= LEAST_LABELLED_PIXELS;
  const element = make("button", { className: "box", ariaLabel: box.name, tabIndex: labelled ? 0 : -1 },
                       labelled ? box.label : "");
  Object.assign(element.style, { left: `${100 * left}%`, width: `${100 * width}%`, top: `calc(${box.depth} * var(--row))` });
  element.classList.toggle("unmatched", Boolean(state.matches) && !state.matches(box.name));
  element.onclick = () => zoom(box);
  element.onmousemove = (event) => showTooltip(box, event.clientX, event.clientY);
  element.onfocus = () => showTooltip(box, element.getBoundingClientRect().left, element.getBoundingClientRect().top + 8);
  element.onmouseleave = element.onblur = hideTooltip;
  return setColors(box.element = element, box.colors);
}

function drawFlame() {
  const boxes = flames[Number(state.inverted)], { zoomed } = state;
  const pixels = get("flame").clientWidth, elements = document.createDocumentFragment();
  let depth = zoomed.depth;
  for (let box = zoomed; box; box = box.parent) {
    elements.prepend(makeBox(box, 0, 1, pixels));
    box.element.classList.toggle("outer", box !== zoomed);
  }
  for (const box of boxes.slice(zoomed.index + 1)) {
    if (box.depth <= zoomed.depth) break;
    if (box.width / zoomed.width * pixels < LEAST_BOX_PIXELS) continue;
    elements.append(makeBox(box, (box.x - zoomed.x) / zoomed.width, box.width / zoomed.width, pixels));
    depth = Math.max(depth, box.depth);
  }
  get("flame").replaceChildren(elements);
  get("flame").style.height = `calc(${depth + 1} * var(--row))`;
  get("reset").disabled = !zoomed.parent;
  get("hint").textContent = state.inverted ? data.invertedHint : data.hint;

  const legend = data.flames[Number(state.inverted)].legend.map((index) => data.strings[index]);
  get("legend").replaceChildren();
  for (let i = 0; i < legend.length; i += 2) get("legend").append(setColors(make("span", {}, legend[i]), legend[i + 1]));
}

function zoom(box) {
  const hadFocus = get("flame").contains(document.activeElement);
  state.zoomed = box;
  drawFlame();
  if (hadFocus) box.element.focus({ preventScroll: true });
  hideTooltip();
}

function resetZoom() {
  zoom(flames[Number(state.inverted)][0]);
}

// The search is a regular expression, or plain text where it is no valid one.
function search(text) {
  let pattern = null;
  try {
    pattern = new RegExp(text, "i");
  } catch {}
  state.matches = text ? (name) => name.toLowerCase().includes(text.toLowerCase()) || Boolean(pattern?.test(name)) : null;
  get("search").value = text;
  drawFlame();
  for (const row of tables.flat()) row.element.hidden = Boolean(state.matches && row.name) && !state.matches(row.name);
}

function makeRow(columns, cells) {
  const row = { keys: columns.map((column, i) => column.isText ? data.strings[cells[2 * i + 1]] : cells[2 * i + 1]) };
  row.element = make("tr", {}, ...columns.map((column, i) => {
    const cell = make("td", { className: column.isText ? "text" : "" }, data.strings[cells[2 * i]]);
    if (column.isName) {
      cell.title = row.name = row.keys[i];
      cell.classList.add("name");
      cell.onclick = () => {
        search(row.name);
        get("flame").scrollIntoView({ block: "center" });
      };
    }
    return cell;
  }));
  return row;
}

function addSection({ heading, note, columns, cells }) {
  const rows = [], body = make("tbody");
  for (let i = 0; i < cells.length; i += 2 * columns.length) rows.push(makeRow(columns, cells.slice(i, i + 2 * columns.length)));
  const headers = columns.map((column, i) => {
    const sort = () => {
      const order = headers[i].ariaSort ? (headers[i].ariaSort === "ascending" ? -1 : 1) : (column.isText ? 1 : -1);
      headers.forEach((header) => header.removeAttribute("aria-sort"));
      headers[i].ariaSort = order > 0 ? "ascending" : "descending";
      rows.sort((a, b) => order * ((a.keys[i] > b.keys[i]) - (a.keys[i] < b.keys[i])));
      body.append(...rows.map((row) => row.element));
    };
    return make("th", { className: column.isText ? "text" : "", title: column.tooltip },
                make("button", { onclick: sort }, column.title));
  });
  body.append(...rows.map((row) => row.element));
  get("sections").append(make("h2", {}, heading), make("table", {}, make("thead", {}, make("tr", {}, ...headers)), body),
                         make("p", { className: "dim" }, note));
  return rows;
}

for (const id of ["title", "lead", "invert", "reset"]) get(id).textContent = data[id];
document.title = data.title;
get("paragraphs").append(...data.paragraphs.map((text) => make("p", {}, text)));
get("flame").ariaLabel = data.graph;
get("search").placeholder = get("search").ariaLabel = data.search;
get("search").oninput = () => search(get("search").value);
get("reset").onclick = resetZoom;
get("invert").hidden = flames.length < 2;
get("invert").onclick = () => {
  get("invert").ariaPressed = String(state.inverted = !state.inverted);
  resetZoom();
};
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target !== get("search")) zoom(state.zoomed.parent ?? state.zoomed);
});
addEventListener("resize", drawFlame);
drawFlame();
