// The tests.

function testsTab() {
  const steps = (test) => (test.inputs ? test.inputs.join(" ") || "(reset)" : test.reason);
  const { browser, list, shown, select } = listing({
    tab: "tests",
    items: tests,
    kinds: VERDICTS,
    text: (test) => [test.id, test.kind, steps(test), test.fault, test.reason].join(" "),
    row: (test) => [
      badge(test.kind),
      h("code.faint", test.id),
      h("code.grow", steps(test)),
      test.fault && h("span.faint", "negative"),
    ],
    detail: testDetail,
  });
  list.classList.add("short");
  return { element: h(".stack", browser, shown), select };
}

function testDetail({ id, kind, reason, inputs, way, fault, failure, mutants: exposed }) {
  const headline = card(
    null,
    h(".row", h("h2", `Test ${id}`), badge(kind)),
    facts(
      ["Reason", reason && prose(reason)],
      [
        "Failure",
        failure !== undefined &&
          h("a", { href: link("failures", failure + 1) }, prose(failures[failure].summary)),
      ],
      ["Goal", fault && `A correct target does not reach “${fault}”`],
      ["Made for", exposed?.length && count(exposed.length, "mutant")],
    ),
    inputs && data.ran && command(replayCommand(inputs)),
    inputs && h("p.faint", "The steps are shown as the model takes them."),
  );
  return [headline, inputs && journey(inputs, way)];
}
