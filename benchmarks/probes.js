// Stopwatches that benchmarks/browser.py puts in the page.

(() => {
  /** @returns {Promise<number>} */
  const nextFrame = () => new Promise((resolve) => requestAnimationFrame(resolve));

  /**
   * @param {() => unknown} holds Tried again whenever an attribute changes.
   * @returns {Promise<number>} The time at which it first held.
   */
  const when = (holds) =>
    new Promise((resolve) => {
      const check = () => holds() && (observer.disconnect(), resolve(performance.now()));
      const observer = new MutationObserver(check);
      observer.observe(document, { subtree: true, attributeFilter: ["data-python", "aria-busy"] });
      check();
    });
  const settled = () => when(() => !document.querySelector("[aria-busy=true]"));

  /** @type {Element} */
  let figure;

  /**
   * Moves the figure's last slider one stop, to and fro; or, lacking one, some other input.
   * @param {number} turn
   */
  function nudge(turn) {
    const inputs =
      /** @type {HTMLInputElement[]} */ ([...figure.querySelectorAll(".inputs [name]:enabled")]);
    const input = inputs.findLast((each) => each.type === "range") ?? inputs[0];
    if (input.type === "range") {
      input.valueAsNumber = Math.abs(turn % (2 * +input.max) - +input.max);
    } else if (input.type === "radio") return inputs[1 - turn % 2].click();
    else if (input.type === "checkbox") return input.click();
    else if (input instanceof HTMLSelectElement) input.selectedIndex = 1 - turn % 2;
    input.dispatchEvent(new Event(input instanceof HTMLSelectElement ? "change" : "input"));
  }

  const probes = {
    ready: when(() => document.documentElement?.dataset.python === "ready"),

    /** The time of a figure's first answer, asked for as soon as Python is ready. */
    async firstAnswer() {
      await probes.ready;
      const { python } = await import("python/client.js");
      await python.call("figure", { lesson: "kitchen_counter", figure: "counter", settings: {} });
      return performance.now();
    },

    /** @param {number} count */
    async roundTrips(count) {
      const { python } = await import("python/client.js"), times = [];
      while (times.length < count) {
        const began = performance.now();
        await python.call("status", {});
        times.push(performance.now() - began);
      }
      return times;
    },

    /**
     * @param {string} route
     * @param {string} name
     */
    async show(route, name) {
      location.hash = `#${route}?at=${name}`;
      await new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
      await settled();
      figure = /** @type {Element} */ (document.querySelector(`[data-figure=${name}]`));
    },

    async frameRate() {
      figure.querySelector(".viewport")?.scrollIntoView();
      figure.querySelector("[data-action=replay]")?.dispatchEvent(new Event("click"));
      const began = await nextFrame();
      let frames = 1;
      while (await nextFrame() - began < 2000) frames++;
      return frames / 2;
    },

    /**
     * From an input, at the start of a frame, until the frame with its answer has been painted.
     * @param {number} count
     */
    async redraws(count) {
      const times = [];
      // The first is not counted: it may load NumPy.
      for (let turn = 0; turn <= count; turn++) {
        await nextFrame();
        const began = performance.now();
        nudge(turn);
        await settled();
        await nextFrame();
        // A task queued during a frame runs once that frame is painted.
        await new Promise((resolve) => setTimeout(resolve));
        if (turn) times.push(performance.now() - began);
      }
      return times;
    },
  };
  Object.assign(globalThis, { probes });
})();
