// A list that can be filtered, and the details of the item that the address names.

const PAGE_SIZE = 100;

/**
 * Each item has an `id` and a `kind`, and `kinds` gives their order. `text` is what a search looks
 * in, and `group` is an optional second key, with its name.
 */
function listing({ tab, items, kinds, text, group, row, detail }) {
  const rank = (item) => kinds.indexOf(item.kind);
  const entries = items
    .toSorted((one, other) => rank(one) - rank(other))
    .map((item) => ({ item, text: text(item).toLowerCase() }));
  const chosen = new Set();
  let [found, selected] = [[], undefined];

  const list = h(".list.scroll", { keydown: arrowKeys });
  const pages = pager(list, PAGE_SIZE, (item) =>
    h("a", { href: link(tab, item.id), "aria-current": item === selected }, row(item)),
  );
  const search = h("input.grow", {
    type: "search",
    placeholder: `Search ${tab}  ( / )`,
    "aria-label": `Search ${tab}`,
    input: filter,
  });
  const groups = group && [...tally(items, group.of)].sort();
  const option = ([name, amount]) => h("option", { value: name }, `${name} (${number(amount)})`);
  const menu =
    group &&
    h(
      "select",
      { "aria-label": group.name, change: filter },
      h("option", { value: "" }, `All ${group.name}s`),
      groups.map(option),
    );
  const [matches, shown] = [h("span.faint.matches", { role: "status" }), h(".detail.stack")];

  const counts = tally(items);
  const chips = kinds
    .filter((kind) => counts.has(kind))
    .map((kind) => {
      const toggle = () => {
        chip.ariaPressed = !chosen.delete(kind) && Boolean(chosen.add(kind));
        filter();
      };
      const chip = h(
        `button.${kind}`,
        { "aria-pressed": false, click: toggle },
        `${kind} `,
        h("b", number(counts.get(kind))),
      );
      return chip;
    });

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const fits = ({ item, text }) =>
      (!chosen.size || chosen.has(item.kind)) &&
      (!menu?.value || group.of(item) === menu.value) &&
      words.every((word) => text.includes(word));
    found = entries.filter(fits).map((entry) => entry.item);
    matches.textContent = `${number(found.length)} of ${number(items.length)}`;
    pages.show(found);
    if (!found.length) list.append(h("p.empty", "Nothing matches."));
    if (!found.includes(selected)) show(found[0]);
  }

  function show(item) {
    selected = item;
    fill(shown, item && detail(item));
    const isItem = (anchor) => item && anchor.getAttribute("href") === link(tab, item.id);
    if (item && ![...list.children].some(isItem)) pages.show(found, found.indexOf(item));
    for (const anchor of list.children) anchor.ariaCurrent = isItem(anchor);
  }

  /** What is no item's id is searched for. */
  function select(id) {
    const item = items.find((item) => item.id === id);
    if (id && !found.includes(item)) {
      chips.filter((chip) => chip.ariaPressed === "true").forEach((chip) => chip.click());
      if (menu) menu.value = "";
      search.value = item ? "" : id;
      filter();
    }
    if (item) show(item);
  }

  filter();
  const browser = card(null, h(".row", chips), h(".row", search, menu, matches), list, pages.controls);
  return { browser, list, shown, select };
}
