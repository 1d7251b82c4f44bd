// The ways in which the target failed.

const MAX_LIKELY_MUTANTS = 3;

function failuresTab() {
  const shown = h(".stack");
  const list = h(".list.short.scroll", { keydown: arrowKeys });
  let selected = 0;
  const pages = pager(list, PAGE_SIZE, (failure, index) =>
    h(
      "a",
      { href: link("failures", index + 1), "aria-current": index === selected },
      badge("fail", failure.kind),
      h("span.grow", prose(failure.summary)),
      h("span.faint", count(failure.tests.length, "test")),
    ),
  );
  function select(id) {
    selected = failures[id - 1] ? id - 1 : selected;
    const anchor = () => list.querySelector(`[href="${link("failures", selected + 1)}"]`);
    if (!anchor()) pages.show(failures, selected);
    for (const other of list.children) other.ariaCurrent = other === anchor();
    fill(shown, failureDetail(failures[selected]));
  }
  return {
    element: h(
      ".stack",
      failures.length > 1 && card(`${failures.length} distinct failures`, list, pages.controls),
      shown,
    ),
    select,
  };
}

function failureDetail(failure) {
  const { inputs, faults, reruns, recurrences } = failure;
  const shrunk = failure.shrunk_from > inputs.length ? `, shrunk from ${failure.shrunk_from}` : "";
  const headline = card(
    null,
    h("h2", prose(failure.summary)),
    h(
      ".row",
      badge("fail", failure.kind),
      h(
        "span.faint",
        `${count(inputs.length, "step")}${shrunk} · ${count(failure.tests.length, "test")} failed in this way`,
      ),
    ),
    faults.map((fault, index) =>
      notice("fail", "Fault", [
        `The target reached “${fault.name}” by `,
        h("code", failure.ways_to_faults[index] || "starting"),
      ]),
    ),
    failure.undecided_faults.map((name) =>
      notice("unknown", "Fault", `Too little is observed to tell “${name}”.`),
    ),
    recurrences < reruns &&
      notice("unknown", "Flaky", `It came back in ${recurrences} of ${count(reruns, "rerun")}.`),
    failure.hints.map((hint) => notice("unknown", "Hint", prose(hint))),
    failure.differences.length > 0 && differences(failure),
    failure.backtrace.length > 0 &&
      table(
        ["Where it stopped", "Source"],
        failure.backtrace.map((frame) => [place(frame), h("code", frame.source)]),
      ),
    command(replayCommand(inputs)),
  );
  const console = failure.console.trimEnd();
  return [
    headline,
    journey(inputs, failure.way, failure),
    failure.mutants.length > 0 && likelyMutants(failure.mutants),
    failure.path.length > 0 &&
      folded(
        "The lines that the failing step ran",
        h(
          ".scroll",
          table(
            ["Place", "Source"],
            failure.path.map((frame) => [place(frame), h("code", frame.source)]),
          ),
        ),
      ),
    console && folded("What the firmware printed", lines(console.split("\n"))),
  ];
}

function place({ file, line, function: name, address }) {
  const at = line ? `${fileName(file)}:${line}` : `0x${address.toString(16)}`;
  return h("span", { title: file ?? "" }, at, name && h("span.faint", ` in ${name}`));
}

function differences({ differences, expected }) {
  const origin = (frame) => frame && [h("", place(frame)), h("code", frame.source)];
  const row = (it) => [
    h("code", it.name),
    h("td.value.pass", it.expected),
    h("td.value.fail", it.observed),
    origin(it.origin),
  ];
  const others =
    expected.length > 1 &&
    h("p.faint", `The model allows ${expected.length} answers here. This is the nearest.`);
  return [table(["Observable", "Expected", "Observed", "Caused by"], differences.map(row)), others];
}

function likelyMutants(likely) {
  const one = ({ id, operator, description }, index) => {
    const name = mutants.some((it) => it.id === id)
      ? h("a", { href: link("mutants", id) }, prose(description))
      : prose(description);
    return [
      h("p", name, h("span.faint", ` · ${operator} ${id}`)),
      index < MAX_LIKELY_MUTANTS && changeOf(id),
    ];
  };
  return card(
    `The target behaves like ${likely.length > 1 ? "these mutants" : "this mutant"} of the model`,
    likely.map(one),
  );
}
