// Saves the engine's memory as it is before Python starts in it. The snapshot need not repeat that.

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { startPyodide } from "./start.js";

const [home, target] = Deno.args;
const { default: createEngine } = await import(pathToFileURL(join(home, "pyodide.asm.mjs")).href);
await startPyodide(home, {
  /** @param {object} settings */
  async createPyodideModule(settings) {
    const engine = await createEngine(Object.assign(settings, { noInitialRun: true }));
    Deno.writeFileSync(target, engine.HEAPU8);
    Deno.exit();
  },
});
