// Usage: node page.cjs SCENARIO [ARGUMENT]
// Opens r.html in Chromium and uses it. Any error, dialog or request besides the page fails the test.

const assert = require("node:assert/strict");
const { execSync } = require("node:child_process");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
const ROWS = ".list:not(.detail *) a";

const scenarios = {
  async small(page) {
    await shows(page, ".verdict", "fail");
    await shows(page, "main tr:has-text('brake_on')", "relays.brake = false;");
    await shows(page, ".command", "mutrig replay campaign.toml --test 'open up'");
    await shows(page, ".diff .removed", "door_closed");
    assert.equal(await page.locator(".diff :is(.removed, .added)").count(), 2);
    await shows(page, ".drawing .node.visited:not(.ellipse)", "open");
    await shows(page, ".drawing .node.fail.refused", "up");
    const doorIsOpen = () => page.locator(".node:has-text('door_open') .tokens").getAttribute("visibility");
    assert.equal(await doorIsOpen(), "visible");
    await page.locator(".sequence button").nth(1).focus();
    await page.keyboard.press("ArrowUp");
    assert.equal(await doorIsOpen(), "hidden");
    assert.equal(await page.locator(".drawing .fail").count(), 0);

    await page.click("a:has-text('up does not need door_closed')");
    await shows(page, ".detail", "The target behaves like this mutant");
    await page.selectOption("select", "drop-check");
    await page.keyboard.press("/");
    await page.keyboard.type("OPEN at_landing");
    assert.deepEqual(await page.locator(`${ROWS} .grow`).allTextContents(), [
      "open does not need at_landing",
    ]);
    await page.click(".detail .list a");
    await shows(page, "main h2", "Test ");
    await page.click("button.fail");
    await page.click(ROWS);
    await page.click("a:has-text('which must be ignored here')");
    await shows(page, "main", "Expected");

    await page.click("nav >> text=Model");
    await shows(page, ".drawing .node.covered", "open");
    await page.click("button:text('Source')");
    await page.click(".source a");
    await shows(page, ".matches", " of ");

    const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await paper();
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await paper(), light);
    await page.click("header button");
    assert.equal(await paper(), light);

    await page.setViewportSize({ width: 360, height: 700 });
    for (const tab of await page.locator("nav a").all()) {
      await open(page, tab);
      assert.ok(
        await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
        await tab.textContent(),
      );
    }
  },

  async source(page) {
    await shows(page, ".verdict", "No test was run");
    await shows(page, ".source .covered", "");
    await page.click("nav >> text=Tests");
    await shows(page, ".source .visited", "step ");
  },

  async large(page) {
    const isLight = async () => assert.ok((await page.locator("*").count()) < 5000);
    await shows(page, ".summary", "87.5%");
    await page.click("button.Next");
    await page.click(ROWS);
    assert.match(page.url(), /#failures\/101$/);
    await isLight();

    await page.click("nav >> text=Mutants");
    await shows(page, ".matches", "50,000 of 50,000");
    await isLight();
    await page.click("button.suppressed");
    await shows(page, ".detail", "only the bench can tell");
    await page.click("button.survived");
    await page.fill("input", "copy4999");
    await shows(page, ".matches", "2 of 50,000");
    await page.locator(ROWS).first().focus();
    await page.keyboard.press("ArrowDown");
    await shows(page, ".detail", "copy49998x");
    await page.evaluate(() => (location.hash = "#mutants/copy31337x"));
    await shows(page, ".detail", "copy31337x");
    await shows(page, `${ROWS}[aria-current=true]`, "");

    await page.click("nav >> text=Tests");
    await page.fill("input", "copy19999x");
    await shows(page, ".matches", "1 of 20,000");
    await isLight();
  },

  async names(page, names) {
    for (const tab of await page.locator("nav a").all()) {
      await open(page, tab);
      const text = await page.locator("main").textContent();
      const name = await tab.textContent();
      if (!name.startsWith("Mutants"))
        for (const it of JSON.parse(names)) assert.ok(text.includes(it), `${it} in ${name}`);
      assert.equal(await page.locator("script, img").count(), 2);
    }
    await page.click("nav >> text=Failures");
    const command = (await page.locator(".command").textContent()).replace("mutrig", "printf '%s\\n'");
    assert.ok(execSync(command).includes(JSON.stringify("it's $(x) %s\\")));
  },
};

async function shows(page, selector, text) {
  await page.locator(selector, { hasText: text }).first().waitFor({ state: "attached" });
}

async function open(page, tab) {
  await tab.click();
  await shows(page, "nav [aria-current=true]", await tab.textContent());
}

(async () => {
  const executablePath = execSync("command -v chromium").toString().trim();
  const browser = await chromium.launch({ executablePath, args: FLAGS });
  const [url, troubles] = [pathToFileURL("r.html").href, []];
  try {
    const page = await (await browser.newContext({ offline: true })).newPage();
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => troubles.push(error.stack));
    page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
    page.on("dialog", (dialog) => troubles.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => request.url().startsWith(url) || troubles.push(request.url()));
    await page.goto(url);
    await scenarios[process.argv[2]](page, process.argv[3]);
  } finally {
    await browser.close();
    assert.deepEqual(troubles, []);
  }
})();
