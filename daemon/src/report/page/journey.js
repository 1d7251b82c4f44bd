// A test, step by step: as messages between the tester and the target, and as a path on the model.

const STEPS_ON_A_PAGE = 200;
const MAX_VALUES_IN_A_STEP = 8;

/** With a `failure`, the last step is the one that went wrong. */
function journey(inputs, way, failure) {
  const stops = way?.length ? way : undefined;
  const path =
    stops && (data.picture?.includes("data-transitions=") ? pathOnPicture : linesAreKnown && pathOnSource);
  const model = path && path(inputs, stops, failure);
  let current = inputs.length;

  const list = h(".sequence.scroll", { keydown: arrowKeys });
  const pages = pager(list, STEPS_ON_A_PAGE, (input, step) => {
    const click = ({ currentTarget }) => {
      for (const button of list.children) button.ariaCurrent = button === currentTarget;
      model?.show?.((current = step));
    };
    const rows = messages(input, step, stops?.[step], step === inputs.length && failure);
    return h("button", { click, "aria-current": step === current }, h("span", rows));
  });
  pages.show([undefined, ...inputs], current);
  model?.show?.(current);
  requestAnimationFrame(() => (list.scrollTop = list.scrollHeight));

  const sequence = card(
    "Sequence",
    h(".lifelines", h("span", "tester"), h("span", "target")),
    list,
    pages.controls,
  );
  if (!model) return sequence;
  const key = legend(["visited", "on the path"], ...(failure ? [["fail", "goes wrong"]] : []));
  const hint = h("span.legend", "Select a step to see the model after it");
  return h(
    ".columns.journey",
    card("Path on the model", model.element, h(".row", h(".grow", key), hint)),
    sequence,
  );
}

function messages(input, step, stop, failure) {
  const remark = (tone, text) => text && h(`span.remark.${tone}`, text);
  const back = (tone, text) => h(`span.message.back.${tone}`, text);
  const values = (stop?.changes ?? []).filter(([index]) => ways.observed.includes(index));
  const named = values
    .slice(0, MAX_VALUES_IN_A_STEP)
    .map(([index, value]) => `${ways.observables[index]}\u00a0=\u00a0${value}`);
  const changed = [...named, ...(values.length > named.length ? ["…"] : [])].join(", ");
  const isIgnored =
    step > 0 && stop && !stop.transitions.length && !stop.outputs.length && !stop.changes.length;
  const sent = h("span.message", step > 0 ? [h("span.faint", `${step} `), input] : h("span.faint", "reset"));
  if (!failure)
    return [
      sent,
      stop?.outputs.map((output) => back("plain", output)),
      remark("plain", isIgnored ? "ignored" : changed),
    ];

  const hasWrongOutputs = failure.differences.some((it) => it.name === "outputs");
  const wrong = failure.differences.map((it) =>
    remark("fail", `${it.name} = ${it.observed}, not ${it.expected}`),
  );
  const seen = failure.outputs
    .slice(0, STEPS_ON_A_PAGE)
    .map((output) => back(hasWrongOutputs ? "fail" : "plain", output));
  return [
    sent,
    remark("plain", isIgnored && "must be ignored"),
    seen,
    wrong.length ? wrong : remark("fail", failure.kind),
  ];
}

/** For each transition, the steps up to `step` in which it fires. */
function firings(stops, step) {
  const steps = new Map();
  stops.slice(0, step + 1).forEach((stop, index) => {
    for (const transition of stop.transitions)
      steps.set(transition, [...(steps.get(transition) ?? []).slice(-3), index]);
  });
  return steps;
}

function pathOnPicture(inputs, stops, failure) {
  const { element, svg, shapes, reveal } = picture();
  svg.classList.add("following");
  function show(step) {
    const [fired, values] = [
      firings(stops, step),
      new Map(stops.slice(0, step + 1).flatMap((stop) => stop.changes)),
    ];
    const entered = new Set(stops.slice(0, step).flatMap((stop) => stop.states));
    const wrong = step === inputs.length ? failure : undefined;
    const differs = (test) => wrong?.differences.some(test);
    // An input that the model ignores fires nothing, so its transitions are found by their name.
    const isRefused = (index) =>
      wrong && !stops[step].transitions.length && ways.transitions[index].name === inputs.at(-1);
    const focus = [];
    for (const shape of shapes) {
      const { transitions, states, place } = shape;
      const steps = transitions.flatMap((index) => fired.get(index) ?? []).sort((one, other) => one - other);
      if (transitions.some(isRefused)) steps.push(step);
      const isNow = steps.includes(step);
      const isWrong = differs(
        (it) =>
          it.name === ways.observables[place] ||
          states.some((index) => JSON.stringify(ways.states[index].name) === it.observed),
      );
      const isActive = values.get(place) || states.some((index) => stops[step].states.includes(index));
      const tones = [
        transitions.some(isRefused) && "fail refused",
        (isWrong || (isNow && wrong)) && "fail",
        (isNow || (isActive && states.length)) && "current",
        (steps.length || isActive || states.some((index) => entered.has(index))) && "visited",
      ];
      paint(shape, tones.find(Boolean));
      if (place !== undefined) showTokens(shape, values.get(place) ?? 0);
      if (shape.corner.length) showSteps(shape, steps.filter(Boolean));
      if (shape.corner.length && (isNow || isActive)) focus[isNow ? "unshift" : "push"](shape);
    }
    reveal(focus[0]);
  }
  return { element, show };
}

function pathOnSource(inputs, stops, failure) {
  const { element, show: showLines } = sourceView();
  function show(step) {
    const steps = new Map();
    for (const [transition, all] of firings(stops, step)) {
      const { line } = ways.transitions[transition];
      steps.set(line, Math.max(steps.get(line) ?? 0, ...all));
    }
    const tone = (last) => (last === step && step === inputs.length && failure ? "fail" : "visited");
    const label = (last) => h("a", badge(tone(last), last ? `step ${last}` : "reset"));
    const latest = [...steps].sort((one, other) => other[1] - one[1])[0]?.[0];
    showLines(
      (line) =>
        steps.has(line) ? sourceLine(line, tone(steps.get(line)), label(steps.get(line))) : sourceLine(line),
      latest,
    );
  }
  return { element, show };
}
