// Walks the site from inside the page, so that any browser can, and no driver holds on to a node.

(() => {
  const PATIENCE_MS = 100_000;

  async function settled() {
    const deadline = performance.now() + PATIENCE_MS;
    while (document.querySelector("[aria-busy=true]")) {
      if (performance.now() > deadline) throw new Error(`${location.hash} stays busy`);
      await new Promise((resolve) => setTimeout(resolve, 15));
    }
  }

  /** @param {string} hash */
  async function visit(hash) {
    if (location.hash !== hash) {
      await new Promise((resolve) => {
        addEventListener("hashchange", resolve, { once: true });
        location.hash = hash;
      });
    }
    await settled();
  }

  /**
   * Moves the first figure's first slider by one stop, or else changes another of its controls.
   * @returns {Promise<Element | undefined>} The figure, if the page has one to work.
   */
  async function operate() {
    const kinds = ["[type=range]", "[type=radio]:not(:checked)", "[type=checkbox]", "select"];
    for (const figure of document.querySelectorAll("[data-figure]")) {
      const control = /** @type {HTMLInputElement | HTMLSelectElement | undefined} */ (
        kinds.map((kind) => figure.querySelector(`.inputs ${kind}:enabled`)).find(Boolean)
      );
      if (!control) continue;
      figure.scrollIntoView();
      if (control instanceof HTMLSelectElement) {
        control.selectedIndex += control.selectedIndex ? -1 : 1;
      } else if (control.type === "range") control.valueAsNumber += control.valueAsNumber ? -1 : 1;
      else control.checked = !control.checked;
      for (const type of ["input", "change"]) {
        control.dispatchEvent(new Event(type, { bubbles: true }));
      }
      await settled();
      return figure;
    }
  }

  /** @returns {string[]} What no page should show. Code and its output may say anything. */
  function brokenValues() {
    const broken = /NaN|undefined|Infinity|Traceback|\[object /;
    const code = "template, .editor, .transcript, .check-report, .source-lines, .file-tree";
    const walker = document.createTreeWalker(
      /** @type {Element} */ (document.querySelector("#app")),
      NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT,
      (node) =>
        node instanceof Element && node.matches(code)
          ? NodeFilter.FILTER_REJECT
          : NodeFilter.FILTER_ACCEPT,
    );
    const found = [];
    for (let node; (node = walker.nextNode());) {
      const words = node instanceof Element
        ? [...node.attributes].map(({ name, value }) => `${name}="${value}"`)
        : [node.textContent ?? ""];
      if (node instanceof HTMLInputElement) words.push(node.value);
      found.push(...words.filter((each) => broken.test(each)).map((each) => each.slice(0, 200)));
    }
    return found;
  }

  // Under Firefox's driver, `globalThis` is a sandbox that lasts for one script.
  Object.assign(self, { tour: { settled, visit, operate, brokenValues } });
})();
