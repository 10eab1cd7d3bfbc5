// Brings the page to life. The page holds all modules as one, so no two may declare the same name.

import { all, byId } from "./dom.mjs";
import { Drawing } from "./drawing.mjs";
import { Configuration } from "./family.mjs";
import { ListedMachine } from "./listed.mjs";
import { MatrixView } from "./matrix.mjs";
import { NetworkMachine } from "./network.mjs";
import { enableSteps } from "./stepper.mjs";
import { Switches } from "./switches.mjs";
import { Walker, enableJumps } from "./walker.mjs";

/** @type {import("./data.mjs").Data} */
const { family, model, grid } = JSON.parse(byId("data").textContent ?? "");

/** @param {Configuration} configuration */
function startWalker(configuration) {
  const drawing = new Drawing(all(byId("drawing"), ".sheet")[0]);
  if ("network" in model) return new Walker(model, new NetworkMachine(model.network), drawing, configuration);
  const { values, places } = model.listed;
  const walker = new Walker(model, new ListedMachine(model.listed), drawing, configuration);
  if (document.getElementById("state")) enableJumps(walker, values.map((own) => own[0]), places);
  return walker;
}

document.body.classList.add("ready");
all(document, ".counterexample").forEach(enableSteps);
if (grid.products.length > 0) new MatrixView(grid);
const switches = family.features.length > 0 ? new Switches(family, (shown) => walker.configure(shown)) : null;
const walker = startWalker(switches?.configuration ?? new Configuration(family, []));
switches?.restore();
