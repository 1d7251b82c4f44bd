// The mutants.

const MAX_TESTS_NAMED = 8;

function mutantsTab() {
  const line = (mutant) => data.changes[mutant.id]?.location?.start.line;
  const { browser, shown, select } = listing({
    tab: "mutants",
    items: mutants,
    kinds: Object.keys(STATUSES),
    group: { name: "operator", of: (mutant) => mutant.operator },
    text: (it) =>
      [
        it.id,
        it.kind,
        it.operator,
        it.description,
        it.reason,
        it.suppressed,
        it.at,
        `line:${line(it)}:`,
      ].join(" "),
    row: (it) => [badge(it.kind), h("span.grow", prose(it.description)), h("span.faint", it.operator)],
    detail: mutantDetail,
  });
  return { element: h(".columns", browser, shown), select };
}

function mutantDetail(mutant) {
  const { id, kind, status, parts } = mutant;
  const location = data.changes[id]?.location;
  const exposing = tests.filter((test) => test.mutants?.includes(id));
  const testRow = (test) =>
    h(
      "a",
      { href: link("tests", test.id) },
      badge(test.kind),
      h("code.grow", test.inputs.join(" ") || "(reset)"),
    );
  const alike = failures.flatMap((failure, index) =>
    failure.mutants.some((it) => it.id === id) ? [index + 1] : [],
  );
  return card(
    null,
    h("h2", prose(mutant.description)),
    h(".row", badge(kind), h("span.faint", STATUSES[kind])),
    alike.map((it) =>
      notice("fail", "Seen", [
        "The target behaves like this mutant in ",
        h("a", { href: link("failures", it) }, `failure ${it}`),
        ".",
      ]),
    ),
    facts(
      ["Id", h("code", id)],
      ["Operator", mutant.operator],
      ["Place", mutant.at ?? (location && `${source.file}:${location.start.line}:${location.start.column}`)],
      ["Suppressed", mutant.suppressed && `${mutant.suppressed} (its status is ${status})`],
      ["Reason", mutant.reason && prose(mutant.reason)],
      ["Case that kills it", mutant.killing_case],
      ["Combines", parts?.map((part) => [h("a", { href: link("mutants", part) }, h("code", part)), " "])],
    ),
    changeOf(id),
    exposing.length > 0 && [
      h("h3", `${count(exposing.length, "test")} for it`),
      h(".list", exposing.slice(0, MAX_TESTS_NAMED).map(testRow)),
    ],
  );
}

/** As a diff, or else as its place in the source. */
function changeOf(id) {
  const change = data.changes[id];
  return change?.diff ? diff(change.diff) : change?.location && excerpt(change.location);
}
