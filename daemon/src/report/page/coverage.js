// The model, with what the tests cover of it.

function modelTab() {
  const views = [data.picture && ["Picture", coveredPicture], source && ["Source", annotatedSource]].filter(
    Boolean,
  );
  const shown = h(".stack.close");
  const buttons = views.map(([name, view]) => {
    const click = () => {
      for (const button of buttons) button.ariaPressed = button.textContent === name;
      fill(shown, view());
    };
    return h("button.current", { click }, name);
  });
  buttons.at(linesAreKnown ? -1 : 0)?.click();
  const name = source && (source.own ? source.file : `${source.file}, with the files that it includes`);
  const model =
    views.length > 0 && card(null, h(".row", h("h3.grow", name), views.length > 1 && buttons), shown);
  const parts = [passedParts("Transitions", ways?.transitions), passedParts("States", ways?.states)];
  return { element: h(".stack", model, h(".columns", parts, criteria())) };
}

function coverageTone(parts) {
  const covered = parts.filter((part) => part.tests > 0).length;
  return parts.length > 0 && (covered === parts.length ? "covered" : covered ? "partly" : "missed");
}

const coverageLegend = () => {
  const tests = data.ran ? "test that passed" : "test";
  return legend(["covered", `covered by a ${tests}`], ["missed", "not covered, or only in part"]);
};

function coveredPicture() {
  const { element, shapes } = picture();
  for (const shape of ways ? shapes : []) {
    const parts = [
      ...shape.states.map((it) => ways.states[it]),
      ...shape.transitions.map((it) => ways.transitions[it]),
    ];
    paint(shape, coverageTone(parts));
    if (parts.length)
      shape.element.append(
        svgElement("title", {}, parts.map((it) => `${it.name}: ${count(it.tests, "test")}`).join("\n")),
      );
  }
  return [element, ways && shapes.length > 0 && coverageLegend()];
}

/** Each line says how its mutants fared. Where transitions are lines, its colour is their coverage. */
function annotatedSource() {
  const byLine = (items, line) =>
    items.reduce((all, it) => (all.get(line(it))?.push(it) ? all : all.set(line(it), [it])), new Map());
  const located = byLine(mutants, (mutant) => data.changes[mutant.id]?.location?.start.line);
  const passed = byLine(linesAreKnown ? ways.transitions : [], (transition) => transition.line);
  const render = (line) => {
    const counts = tally(located.get(line) ?? []);
    const label = (kind) =>
      h(
        "a",
        { href: link("mutants", `line:${line}: ${kind}`) },
        badge(kind, `${number(counts.get(kind))} ${kind}`),
      );
    const tone = linesAreKnown ? coverageTone(passed.get(line) ?? []) : counts.has("survived") && "survived";
    return sourceLine(
      line,
      tone,
      Object.keys(STATUSES)
        .filter((kind) => counts.has(kind))
        .map(label),
    );
  };
  const { element, show } = sourceView();
  show(render);
  return [element, linesAreKnown && coverageLegend()];
}

function passedParts(title, parts) {
  if (!parts?.length) return undefined;
  const list = h(".scroll");
  const row = ({ name, tests }) =>
    h(".row.part", h("code.grow", name), badge(tests ? "covered" : "missed", count(tests, "test")));
  const pages = pager(list, PAGE_SIZE, row);
  pages.show(parts.toSorted((one, other) => one.tests - other.tests));
  return card(`${title}, the least covered first`, list, pages.controls);
}

function criteria() {
  const one = ({ criterion, covered, total, missed, infeasible, unknown }) => [
    h(".row", h("code.grow", criterion), `${number(covered)} of ${number(total)}`),
    bar([
      ["covered", covered],
      ["missed", total - covered],
    ]),
    [
      ["Not covered", missed],
      ["Infeasible", infeasible],
      ["Of unknown feasibility", unknown],
    ].map(
      ([title, names]) =>
        names && h("details", h("summary", `${title}: ${number(names.length)}`), lines(names)),
    ),
  ];
  return (
    data.generated?.criteria.length > 0 &&
    card("What the suite was made to cover", data.generated.criteria.map(one))
  );
}
