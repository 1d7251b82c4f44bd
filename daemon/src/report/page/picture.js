// The model's picture, which can be moved, zoomed and painted.

const SVG = "http://www.w3.org/2000/svg";
/** A small model is drawn at most this much larger than life. */
const MAX_FIT = 1.25;
const CHARACTER_WIDTH = 7.3;

function picture() {
  const svg = document.adoptNode(
    new DOMParser().parseFromString(data.picture, "image/svg+xml").documentElement,
  );
  svg.querySelector("title")?.remove();
  const { width, height } = svg.viewBox.baseVal;
  const indices = (text) => text?.split(" ").map(Number) ?? [];
  const shapes = [...svg.querySelectorAll("[data-transitions], [data-state], [data-tokens]")].map(
    (element) => ({
      element,
      classes: element.getAttribute("class"),
      corner: indices(element.dataset.corner),
      transitions: indices(element.dataset.transitions),
      states: indices(element.dataset.state),
      place: indices(element.dataset.tokens)[0],
    }),
  );

  const view = { x: width / 2, y: height / 2, zoom: 1 };
  const fitting = () => Math.min(MAX_FIT, svg.clientWidth / width, svg.clientHeight / height);
  function move(dx, dy, factor = 1) {
    if (!svg.clientWidth) return;
    view.zoom = Math.min(Math.max(view.zoom * factor, 1), 3 / fitting());
    const scale = fitting() * view.zoom;
    view.x = Math.min(Math.max(view.x + dx / scale, 0), width);
    view.y = Math.min(Math.max(view.y + dy / scale, 0), height);
    const [w, h] = [svg.clientWidth / scale, svg.clientHeight / scale];
    svg.setAttribute("viewBox", `${view.x - w / 2} ${view.y - h / 2} ${w} ${h}`);
  }
  const actions = {
    "+": () => move(0, 0, 1.5),
    "-": () => move(0, 0, 1 / 1.5),
    0: () => move(0, 0, Object.assign(view, { x: width / 2, y: height / 2, zoom: 1 }).zoom),
    ArrowLeft: () => move(-60, 0),
    ArrowRight: () => move(60, 0),
    ArrowUp: () => move(0, -60),
    ArrowDown: () => move(0, 60),
  };
  const keydown = (event) => {
    if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  };
  svg.onpointerdown = (event) => svg.setPointerCapture(event.pointerId);
  svg.onpointermove = (event) => event.buttons && move(-event.movementX, -event.movementY);
  svg.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    move(0, 0, Math.exp(-event.deltaY / 300));
  };
  const button = (text, label, key) =>
    h("button", { click: actions[key], "aria-label": label, title: `${label} (${key})` }, text);
  const buttons = h(
    ".row",
    button("+", "Zoom in", "+"),
    button("−", "Zoom out", "-"),
    button("Fit", "Show all", "0"),
  );
  const element = h(
    ".picture",
    { tabindex: 0, role: "group", "aria-label": "The model", keydown },
    svg,
    buttons,
  );

  let wanted;
  /** Where the whole is too small to read, this zooms in on the shape. */
  function reveal(shape = wanted) {
    wanted = shape;
    if (shape && svg.clientWidth && fitting() < 0.5) {
      [view.x, view.y] = shape.corner;
      view.zoom = Math.max(view.zoom, 0.8 / fitting());
    }
    move(0, 0);
  }
  new ResizeObserver(() => reveal()).observe(element);
  return { element, svg, shapes, reveal };
}

function paint({ element, classes }, tone) {
  element.setAttribute("class", tone ? `${classes} painted ${tone}` : classes);
}

function svgElement(tag, attributes, ...children) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

/** Writes in a disc, which grows with the text. */
function inscribe(disc, x, text) {
  const [rect, label, width] = [...disc.children, 11 + CHARACTER_WIDTH * text.length];
  rect.setAttribute("x", x - width / 2);
  rect.setAttribute("width", width);
  label.textContent = text;
}

function showTokens({ element }, tokens) {
  const disc = element.querySelector(".tokens");
  disc.setAttribute("visibility", tokens ? "visible" : "hidden");
  inscribe(disc, disc.lastChild.getAttribute("x"), String(tokens));
}

/** Puts the numbers of steps on the shape's corner. */
function showSteps({ element, corner: [x, y] }, steps) {
  element.querySelector(".number")?.remove();
  if (!steps.length) return;
  const text = (steps.length > 3 ? "…" : "") + steps.slice(-3).join(",");
  // A longer label grows to the right, since the drawing may end on its left.
  const middle = x - 2 + (CHARACTER_WIDTH * (text.length - 1)) / 2;
  const disc = svgElement(
    "g",
    { class: "number" },
    svgElement("rect", { y: y - 12, height: 18, rx: 4 }),
    svgElement("text", { x: middle, y: y + 1 }),
  );
  inscribe(disc, middle, text);
  element.append(disc);
}
