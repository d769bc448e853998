/* Draws the flame graph of an exported page, and sorts its table. html-graph.c describes the data.
 *
 * Names are untrusted, so they reach the page only through textContent. */
"use strict";

const FLAG_PLAIN = 1;
const FLAG_INLINED = 2;
const FLAG_LARGEST_CHANGE = 4;

/* These are in pixels. */
const ROW_HEIGHT = 20;
const MIN_BOX_WIDTH = 1;
const MIN_WIDTH_FOR_GAP = 3;
const MIN_WIDTH_FOR_LABEL = 26;
const GAP_BETWEEN_ROOTS = 12;
const TIP_OFFSET = 14;

const element = (id) => document.getElementById(id);

/* Turns the list of boxes into trees. A comparison has a second root, for the stacks that are gone. */
function readGraph(id) {
  const { boxes, texts, isWhole } = JSON.parse(element(id).textContent);
  const graph = { roots: [], boxes: [], isWhole };
  const path = [];

  for (const [depth, cost, flags, colour, ...lines] of boxes) {
    const parent = depth > 0 ? path[depth - 1] : null;
    const box = {
      depth,
      cost,
      flags,
      parent,
      children: [],
      colour: texts[colour],
      name: texts[lines[0]],
      lines: lines.map((line) => texts[line]),
    };

    path[depth] = box;
    graph.boxes.push(box);
    (parent ? parent.children : graph.roots).push(box);
    /* Code that got much faster may have next to no width left, and must still be seen. */
    if (flags & FLAG_LARGEST_CHANGE) {
      for (let at = box; at; at = at.parent) {
        at.isAlwaysShown = true;
      }
    }
  }
  return graph;
}

const graphs = { topDown: readGraph("top-down-data"), bottomUp: readGraph("bottom-up-data") };

const state = {
  zoom: null, /* the box that fills the width, or null for all */
  current: null, /* the box that the keyboard is on */
  matches: null, /* says whether a name is searched for, or null */
  elements: new Map(), /* from each box in sight to its element */
};
const boxOfElement = new WeakMap();

const isBottomUp = () => element("bottom-up").checked;
const currentGraph = () => (isBottomUp() ? graphs.bottomUp : graphs.topDown);

/* Drawing */

/* The places of the roots, side by side on one scale; or those of the zoomed box and its ancestors. */
function placeBase(width) {
  const places = [];

  if (state.zoom) {
    for (let box = state.zoom; box; box = box.parent) {
      places.push({ box, x: 0, width, isAncestor: box !== state.zoom });
    }
    return places;
  }
  const roots = currentGraph().roots;
  const room = width - GAP_BETWEEN_ROOTS * (roots.length - 1);
  const total = roots.reduce((sum, root) => sum + root.cost, 0);
  let x = 0;

  for (const box of roots) {
    const place = { box, x, width: total > 0 ? (room * box.cost) / total : room };

    places.push(place);
    x += place.width + GAP_BETWEEN_ROOTS;
  }
  return places;
}

/* Breadth first, with the list as the queue. A box that is too narrow to see hides its subtree. */
function layOut(width) {
  const places = placeBase(width);

  for (const parent of places) {
    const scale = parent.box.cost > 0 ? parent.width / parent.box.cost : 0;
    let x = parent.x;

    for (const box of parent.isAncestor ? [] : parent.box.children) {
      if (box.cost * scale >= MIN_BOX_WIDTH || box.isAlwaysShown) {
        places.push({ box, x, width: box.cost * scale });
      }
      x += box.cost * scale;
    }
  }
  return places;
}

function makeElement({ box, x, width, isAncestor }) {
  const div = document.createElement("div");
  const isMatch = state.matches !== null && box.depth > 0 && state.matches(box.name);

  div.className = "box";
  div.classList.toggle("plain", (box.flags & FLAG_PLAIN) !== 0);
  div.classList.toggle("inlined", (box.flags & FLAG_INLINED) !== 0);
  div.classList.toggle("largest", (box.flags & FLAG_LARGEST_CHANGE) !== 0);
  div.classList.toggle("match", isMatch);
  div.classList.toggle("faded", state.matches ? !isMatch : Boolean(isAncestor));
  div.style.setProperty("--fill", box.colour);
  div.style.left = `${Math.round(x)}px`;
  div.style.width = `${Math.round(x + width) - Math.round(x) - (width >= MIN_WIDTH_FOR_GAP ? 1 : 0)}px`;
  div.style[isBottomUp() ? "top" : "bottom"] = `${box.depth * ROW_HEIGHT}px`;
  if (width >= MIN_WIDTH_FOR_LABEL) {
    div.textContent = box.name;
  }
  boxOfElement.set(div, box);
  return div;
}

/* The root's end stays in its place, so that a click does not move the box from under the pointer. */
function draw() {
  const view = element("graph");
  const canvas = element("boxes");
  const fromBottom = view.scrollHeight - view.scrollTop - view.clientHeight;
  const places = layOut(canvas.clientWidth);
  const height = places.reduce((most, place) => Math.max(most, place.box.depth + 1), 0) * ROW_HEIGHT;
  const fragment = document.createDocumentFragment();

  state.elements = new Map(places.map((place) => [place.box, makeElement(place)]));
  state.elements.forEach((div) => fragment.append(div));
  canvas.replaceChildren(fragment);
  canvas.style.height = `${state.zoom ? Math.max(height, canvas.clientHeight) : height}px`;
  if (!isBottomUp()) {
    view.scrollTop = view.scrollHeight - view.clientHeight - fromBottom;
  }
  element("reset").disabled = state.zoom === null;
}

function zoomTo(box) {
  state.zoom = box === currentGraph().roots[0] ? null : box;
  draw();
}

function turnOver() {
  const view = element("graph");

  state.current = null;
  zoomTo(null);
  view.scrollTop = isBottomUp() ? 0 : view.scrollHeight;
}

/* Explaining */

function showTip(box, x, y) {
  const tip = element("tip");

  tip.hidden = !box;
  if (!box) {
    return;
  }
  tip.textContent = box.lines.join("\n");
  const fitsBelow = y + TIP_OFFSET + tip.offsetHeight < window.innerHeight;
  const rightmost = document.documentElement.clientWidth - tip.offsetWidth - TIP_OFFSET;

  tip.style.left = `${Math.max(Math.min(x + TIP_OFFSET, rightmost), 0)}px`;
  tip.style.top = `${fitsBelow ? y + TIP_OFFSET : Math.max(y - TIP_OFFSET - tip.offsetHeight, 0)}px`;
}

function focusBox(box) {
  const div = state.elements.get(box);

  if (!div) {
    return;
  }
  state.elements.forEach((other) => other.classList.toggle("current", other === div));
  state.current = box;
  div.scrollIntoView({ block: "nearest" });
  showTip(box, div.getBoundingClientRect().left, div.getBoundingClientRect().bottom);
}

function onKey(event) {
  const roots = currentGraph().roots;
  const box = state.elements.has(state.current) ? state.current : roots[0];
  const inSight = (boxes) => boxes.filter((other) => state.elements.has(other));
  const siblings = inSight(box.parent ? box.parent.children : roots);
  const widestChild = inSight(box.children).sort((a, b) => b.cost - a.cost)[0];
  const targets = {
    ArrowLeft: siblings[siblings.indexOf(box) - 1],
    ArrowRight: siblings[siblings.indexOf(box) + 1],
    ArrowUp: isBottomUp() ? box.parent : widestChild,
    ArrowDown: isBottomUp() ? widestChild : box.parent,
    Enter: box,
    Escape: box,
  };

  if (!(event.key in targets)) {
    return;
  }
  event.preventDefault();
  if (event.key === "Enter" || event.key === "Escape") {
    zoomTo(event.key === "Enter" ? box : null);
  }
  focusBox(targets[event.key] || box);
}

/* Searching */

/* As in the window: the text itself if any name has it, and otherwise a regular expression. */
function makeMatcher(text) {
  const lowered = text.toLowerCase();
  const contains = (name) => name.toLowerCase().includes(lowered);

  if (graphs.topDown.boxes.some((box) => contains(box.name))) {
    return contains;
  }
  try {
    const pattern = new RegExp(text, "i");

    return (name) => pattern.test(name);
  } catch (error) {
    return contains;
  }
}

/* A stack counts once, at its outermost match. */
function matchedCost() {
  const pending = [...graphs.topDown.roots[0].children];
  let cost = 0;

  while (pending.length > 0) {
    const box = pending.pop();

    if (state.matches(box.name)) {
      cost += box.cost;
    } else {
      box.children.forEach((child) => pending.push(child));
    }
  }
  return cost;
}

function describeMatches() {
  const { exact, least, none } = element("found").dataset;
  const format = { style: "percent", minimumFractionDigits: 1 };

  if (!state.matches) {
    return "";
  }
  if (!graphs.topDown.boxes.some((box) => box.depth > 0 && state.matches(box.name))) {
    return none;
  }
  const share = matchedCost() / (graphs.topDown.roots[0].cost || 1);

  return (graphs.topDown.isWhole ? exact : least)
    .replace("{}", share.toLocaleString(document.documentElement.lang, format));
}

function search(matches) {
  state.matches = matches;
  element("found").textContent = describeMatches();
  draw();
}

/* The table */

/* Figures start from the largest, and names from the first. A second click turns that around. */
function sortBy(heading) {
  const body = document.querySelector("tbody");
  const isFigure = heading.classList.contains("figure");
  const usual = isFigure ? "descending" : "ascending";
  const opposite = isFigure ? "ascending" : "descending";
  const order = heading.getAttribute("aria-sort") === usual ? opposite : usual;
  const compare = (a, b) =>
    isFigure ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent);
  const sign = order === "ascending" ? 1 : -1;
  const column = heading.cellIndex;

  document.querySelectorAll("th").forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", order);
  body.append(...[...body.rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column])));
}

function onTableClick(event) {
  const heading = event.target.closest("th");
  const name = event.target.textContent;

  if (heading) {
    sortBy(heading);
  } else if (event.target.classList.contains("function")) {
    element("search").value = name;
    state.zoom = null;
    search((other) => other === name);
    element("flame").scrollIntoView();
  }
}

element("boxes").addEventListener("click", (event) => {
  if (boxOfElement.has(event.target)) {
    state.current = boxOfElement.get(event.target);
    zoomTo(state.current);
  }
});
element("boxes").addEventListener("pointermove", (event) =>
  showTip(boxOfElement.get(event.target), event.clientX, event.clientY));
element("boxes").addEventListener("pointerleave", () => showTip(null));
element("graph").addEventListener("blur", () => showTip(null));
element("graph").addEventListener("keydown", onKey);
element("reset").addEventListener("click", () => zoomTo(null));
element("bottom-up").addEventListener("change", turnOver);
element("search").addEventListener("input", ({ target }) =>
  search(target.value.trim() ? makeMatcher(target.value.trim()) : null));
document.querySelector("table").addEventListener("click", onTableClick);
window.addEventListener("resize", draw);

turnOver();
/* A scroll bar may have come with the first drawing, and taken some of the width. */
draw();
