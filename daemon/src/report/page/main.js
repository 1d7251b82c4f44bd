// The head of the page, and the tabs that its address chooses among.

function verdictTile() {
  const isSuite = !data.ran && data.verdict === "pass";
  const [failed, survived] = [tally(tests).get("fail"), tally(mutants).get("survived")];
  const reasons = [
    isSuite && "No test was run on a target",
    data.verdict === "pass" && "Every test passed, and the run finished",
    failed &&
      `${count(failed, "test")} failed${failures.length > 1 ? `, in ${number(failures.length)} ways` : ""}`,
    data.verdict === "fail" && !data.objections.length && survived && `${count(survived, "mutant")} survived`,
    data.verdict === "fail" ? "See the reason below" : "Not a pass: something is undecided",
  ];
  const word = isSuite ? "generated" : data.verdict;
  return h(
    `.card.verdict.${word}`,
    h("span.faint", "Verdict"),
    h("strong", word),
    h("span", reasons.find(Boolean)),
  );
}

function tiles() {
  const tile = (title, value, shares, note) =>
    h(".card", h("span.faint", title), h("strong", value), bar(shares), h("span.faint", note));
  const shares = (items) => [...tally(items)].sort((one, other) => other[1] - one[1]);
  const words = (shares) => shares.map(([kind, amount]) => `${number(amount)}\u00a0${kind}`).join(", ");
  const [verdicts, statuses] = [shares(tests), shares(mutants)];
  const [all, covered] = [ways?.transitions.length, ways?.transitions.filter((it) => it.tests).length];
  const scored =
    score &&
    `${number(score.killed)} of ${number(score.total)} killed${score.minimum == null ? "" : `; needs ${score.minimum}%`}`;
  return [
    tests.length > 0 &&
      tile(
        "Tests",
        number(tests.length),
        verdicts,
        data.ran
          ? words(verdicts)
          : count(
              tests.reduce((sum, it) => sum + it.inputs.length, 0),
              "step",
            ),
      ),
    mutants.length > 0 && tile("Mutants", number(mutants.length), statuses, words(statuses)),
    score?.percent != null &&
      tile(
        "Mutation score",
        `${score.percent}%`,
        [
          [score.below ? "fail" : "killed", score.killed],
          ["plain", score.total - score.killed],
        ],
        scored,
      ),
    all > 0 &&
      tile(
        "Transitions covered",
        `${number(covered)} of ${number(all)}`,
        [
          ["covered", covered],
          ["missed", all - covered],
        ],
        `by ${count(ways.counted, "test")}${data.ran ? " that passed" : ""}`,
      ),
  ];
}

function notices() {
  const { limit, notes = [], cut_short } = data.generated ?? {};
  const limited = limit && !cut_short ? [`some searches met the ${limit} limit`] : [];
  const groups = [
    [data.verdict, "No pass", data.objections],
    ["unknown", "Caveat", [...data.caveats, ...(score?.unmatched ?? [])]],
    ["unknown", "This page", data.notices],
    ["plain", "Note", [...limited, ...notes]],
  ];
  return groups.map(
    ([tone, label, texts]) =>
      texts.length > 0 &&
      notice(
        tone,
        label,
        texts.map((text) => h("p", prose(text))),
      ),
  );
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

/** Each is made when it is first opened. */
const tabs = [
  failures.length > 0 && { name: "Failures", size: failures.length, make: failuresTab },
  (source || data.picture || data.generated?.criteria.length > 0) && { name: "Model", make: modelTab },
  mutants.length > 0 && { name: "Mutants", size: mutants.length, make: mutantsTab },
  tests.length > 0 && { name: "Tests", size: tests.length, make: testsTab },
].filter(Boolean);
for (const tab of tabs) {
  tab.anchor = h(
    "a",
    { href: `#${tab.name.toLowerCase()}` },
    tab.name,
    tab.size && h("small", number(tab.size)),
  );
}

const main = h("main");
function route() {
  const [hash, id = ""] = location.hash.split("/");
  const tab = tabs.find((it) => it.anchor.hash === hash) ?? tabs[0];
  if (!tab) return;
  tab.view ??= tab.make();
  for (const other of tabs) other.anchor.ariaCurrent = other === tab;
  if (main.firstChild !== tab.view.element) fill(main, tab.view.element);
  tab.view.select?.(decodeURIComponent(id));
}

const about = [
  data.job && `job ${data.job}`,
  data.ran && `${count(data.steps, "step")} executed`,
  `version ${data.version}`,
];
const theme = h(
  "button",
  { click: switchTheme, "aria-label": "Switch between light and dark", title: "Light or dark" },
  "◐",
);
const navigation = h(
  "nav.tabs",
  tabs.map((tab) => tab.anchor),
);
document.body.append(
  h(
    "header",
    h("span.brand", "mutrig"),
    h("h1", data.campaign),
    h("span.faint", about.filter(Boolean).join(" · ")),
    theme,
  ),
  h(".stack.close", h(".summary", verdictTile(), tiles()), notices(), navigation),
  main,
);
document.title = `${document.querySelector(".verdict strong").textContent}: ${fileName(data.campaign)} · mutrig`;
addEventListener("hashchange", route);
addEventListener("keydown", (event) => {
  const search = main.querySelector("input");
  if (event.key !== "/" || !search || event.target === search) return;
  event.preventDefault();
  search.focus();
});
route();
