// Usage: node stryker.cjs FILE
// Checks a report against Stryker's published schema, and against what its viewers rely on.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const Ajv = require("ajv");
const schema = require("mutation-testing-report-schema/mutation-testing-report-schema.json");

const report = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
const validate = new Ajv({ validateFormats: false, strict: false }).compile(schema);
assert.ok(validate(report), JSON.stringify(validate.errors));

const tests = new Set(Object.values(report.testFiles).flatMap((file) => file.tests.map((test) => test.id)));
for (const { source, mutants } of Object.values(report.files)) {
  const lines = source.split("\n").length;
  assert.equal(new Set(mutants.map((mutant) => mutant.id)).size, mutants.length);
  for (const { location, killedBy = [] } of mutants) {
    assert.ok(location.start.line <= location.end.line && location.end.line <= lines);
    assert.ok(killedBy.every((id) => tests.has(id)));
  }
}
