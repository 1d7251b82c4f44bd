// The model's text.

const sourceLines = source?.text.replace(/\r?\n$/, "").split(/\r?\n/) ?? [];
const LINES_ON_A_PAGE = 1000;
/** A file may be one endless line. */
const MAX_COLUMNS = 400;

/** Whether a transition's line is one of this text. A model of several files is shown as one. */
const linesAreKnown = Boolean(source?.own && ways?.transitions.some((it) => it.line));

function sourceLine(line, tone, ...more) {
  const text = sourceLines[line - 1];
  return h(
    tone ? `.painted.${tone}` : "",
    { "data-line": line },
    text.length > MAX_COLUMNS ? `${text.slice(0, MAX_COLUMNS)}…` : text,
    more,
  );
}

/** `show(render, line)` draws each line with `render`, and scrolls to one. */
function sourceView() {
  const text = h("pre.source.scroll", { tabindex: 0 });
  let render;
  const pages = pager(text, LINES_ON_A_PAGE, (_, index) => render(index + 1));
  function show(renderLine, line = 1) {
    render = renderLine;
    pages.show(sourceLines, line - 1);
    requestAnimationFrame(
      () => (text.scrollTop = text.querySelector(`[data-line="${line}"]`)?.offsetTop - 120),
    );
  }
  return { element: h(".stack.close", text, pages.controls), show };
}

/** A few lines around a location, which is marked. */
function excerpt({ start, end }) {
  const [first, last] = [
    Math.max(1, start.line - 2),
    Math.min(sourceLines.length, Math.min(end.line, start.line + 8) + 2),
  ];
  const row = (line) => {
    if (line < start.line || line > end.line) return sourceLine(line);
    const characters = [...sourceLines[line - 1]];
    const [from, to] = [
      line === start.line ? start.column - 1 : 0,
      line === end.line ? end.column - 1 : Infinity,
    ];
    const piece = (begin, finish) =>
      characters.slice(Math.max(0, begin), Math.min(finish, begin + MAX_COLUMNS)).join("");
    return h(
      "",
      { "data-line": line },
      piece(from - 120, from),
      h("mark", piece(from, to)),
      piece(to, Infinity),
    );
  };
  return h(
    "pre.source",
    { tabindex: 0 },
    Array.from({ length: last - first + 1 }, (_, index) => row(first + index)),
  );
}
