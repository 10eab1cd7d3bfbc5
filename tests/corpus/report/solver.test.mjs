// The page's solver against trying every assignment.

import assert from "node:assert/strict";
import test from "node:test";

import { Configuration, conflict } from "../../../src/report/page/script/family.mjs";

/** @import {Clause} from "../../../src/report/page/script/data.mjs" */

const VARIABLES = 9;
let seed = 1;
/** @param {number} bound */
const below = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
const literal = () => (1 + below(VARIABLES)) * (below(2) ? 1 : -1);
/** @param {number} bits @param {number} it */
const holds = (bits, it) => Boolean((bits >> (Math.abs(it) - 1)) & 1) === it > 0;
/** @param {Clause[]} clauses */
const solutions = (clauses) =>
  [...Array(2 ** VARIABLES).keys()].filter((bits) => clauses.every((clause) => clause.some((it) => holds(bits, it))));

test("modalities and conflicts are those that enumeration finds", () => {
  const seen = { valid: 0, refused: 0 };
  for (let round = 0; round < 400; round++) {
    const clauses = Array.from({ length: below(42) }, () => Array.from({ length: 2 + below(3) }, literal));
    const choices = Array.from({ length: below(4) }, literal);
    const family = {
      features: Array.from({ length: VARIABLES }, (_, at) => ({ name: `F${at}`, parent: null, guarded: true })),
      variables: VARIABLES,
      rules: clauses.map((clause) => ({ text: "", place: "", clauses: [clause] })),
      definitions: [],
      guards: [],
      verdict: null,
    };
    const products = solutions([...clauses, ...choices.map((it) => [it])]);
    const configuration = new Configuration(family, choices);
    assert.equal(configuration.isValid, products.length > 0);
    seen[configuration.isValid ? "valid" : "refused"]++;
    if (configuration.isValid) {
      for (let variable = 1; variable <= VARIABLES; variable++) {
        const count = products.filter((bits) => holds(bits, variable)).length;
        const expected = count === 0 ? "prohibited" : count === products.length ? "must" : "optional";
        assert.equal(configuration.modality(variable), expected);
      }
      const together = Array.from({ length: below(5) }, literal);
      assert.equal(configuration.allowsAll(together), products.some((bits) => together.every((it) => holds(bits, it))));
      assert.equal(configuration.isOneProduct(), products.length === 1);
      assert.ok(products.some((bits) => configuration.example.every((it) => holds(bits, it))));
    } else {
      const found = conflict(family, choices);
      const core = [...found.choices.map((it) => [it]), ...found.rules.flatMap((rule) => rule.clauses)];
      assert.deepEqual(solutions(core), []);
      core.forEach((_, spared) => assert.ok(solutions(core.filter((_, at) => at !== spared)).length > 0));
    }
  }
  assert.ok(seen.valid > 100 && seen.refused > 50, JSON.stringify(seen));
});
