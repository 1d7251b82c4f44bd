// Small pieces of the page. Users' text only ever becomes a text node or an attribute's value.

/** `h("a.faint", { href }, "text")`. Children may be nested arrays, and those that are false are left out. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

/** mutrig's messages set names and code in backticks. */
const prose = (text) => text.split(/`([^`]*)`/).map((part, index) => (index % 2 ? h("code", part) : part));

const card = (title, ...children) => h("section.card.stack.close", title && h("h3", title), children);
const badge = (kind, text = kind) => h(`span.badge.${kind}`, text);
const notice = (tone, label, text) => h(`.notice.${tone}`, h("b", label), h("", text));
const legend = (...entries) =>
  h(
    ".row.legend",
    entries.map(([tone, text]) => h(`span.${tone}`, text)),
  );
const facts = (...pairs) =>
  h(
    "dl",
    pairs.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]),
  );
const folded = (title, ...children) => h("details.card", h("summary", title), h(".stack.close", children));
const lines = (texts) =>
  h(
    "pre.scroll",
    { tabindex: 0 },
    texts.map((text) => h("", text)),
  );

function table(headings, rows) {
  const cell = (content) => (content?.tagName === "TD" ? content : h("td", content));
  return h(
    "table",
    h(
      "tr",
      headings.map((it) => h("th", it)),
    ),
    rows.map((row) => h("tr", row.map(cell))),
  );
}

/** Shares of a whole, each a tone and an amount. */
function bar(shares) {
  const shown = shares.filter(([, amount]) => amount > 0);
  return h(
    ".bar",
    shown.map(([tone, amount]) => h(`span.${tone}`, { style: `flex: ${amount}` })),
  );
}

function diff(text) {
  const tones = { "+": ".added", "-": ".removed", "@": ".faint" };
  const line = (it) => h(tones[it[0]] ?? "", it === "@" ? "⋯" : `${it[0]} ${it.slice(1)}`);
  return h("pre.diff", { tabindex: 0 }, text.split("\n").filter(Boolean).map(line));
}

function command(text) {
  const shown = h("pre.command.grow", h("", text));
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(shown);
    await navigator.clipboard?.writeText(text).then(
      () => (target.textContent = "Copied"),
      () => {},
    );
  };
  return h(".row", shown, h("button", { click: copy }, "Copy"));
}

/** Moves the focus among a container's links or buttons with the arrow keys, and follows them. */
function arrowKeys(event) {
  const { key, target, currentTarget } = event;
  const items = [...currentTarget.querySelectorAll("a, button")];
  const next = items[items.indexOf(target) + { ArrowDown: 1, ArrowUp: -1 }[key]];
  if (!next) return;
  event.preventDefault();
  next.focus();
  next.click();
}

/** Shows a long list one page at a time. `show(items, index)` turns to the page with that item. */
function pager(container, size, render) {
  const controls = h(".row");
  function show(items, index = 0) {
    const start = Math.max(0, index - (index % size));
    const end = Math.min(start + size, items.length);
    fill(
      container,
      items.slice(start, end).map((item, offset) => render(item, start + offset)),
    );
    container.scrollTop = 0;
    const turn = (label, to) => {
      const click = () => {
        show(items, to);
        (controls.querySelector(`.${label}:enabled`) ?? controls.querySelector(":enabled")).focus();
      };
      return Object.assign(h(`button.${label}`, { click }, label), {
        disabled: to < 0 || to >= items.length,
      });
    };
    const range = `${number(start + 1)}–${number(end)} of ${number(items.length)}`;
    fill(controls, h("span.grow.faint", range), turn("Previous", start - size), turn("Next", end));
    controls.hidden = items.length <= size;
  }
  return { controls, show };
}
