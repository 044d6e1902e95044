// The Python worker. The build puts Pyodide's two scripts in front of this one.
// session.js is the other end: it sends each binary as it is ready, then one call at a time.

(() => {
  const pyodideScripts = /** @type {{
    loadPyodide: (options: object) => Promise<Pyodide>, _createPyodideModule: (settings: object) => Promise<EngineModule>
  }} */
    (/** @type {unknown} */ (self));

  const PATHS = {
    stdlib: `/lib/python${PYODIDE_LOCK.info.python.split(".", 2).join("")}.zip`,
    core: "/lib/core.zip",
  };
  let hasFiles = false;
  /** @type {(message: object) => void} Kept here, out of the reach of a learner's code. */
  const post = self.postMessage.bind(self);

  /** @type {Map<string, {promise: Promise<ArrayBuffer>, resolve: (bytes: ArrayBuffer) => void}>} */
  const slots = new Map();

  /** @param {string} name */
  function slot(name) {
    const found = slots.get(name) ?? Promise.withResolvers();
    slots.set(name, found);
    return found;
  }

  /** @param {string} name */
  async function take(name) {
    const bytes = new Uint8Array(await slot(name).promise);
    slots.delete(name);
    return bytes;
  }

  /** @param {Uint8Array<ArrayBuffer>} bytes Freed now: this worker seldom collects its garbage. */
  const release = (bytes) => bytes.buffer.transfer?.(0);

  /** @param {unknown} error */
  function reportFault(error) {
    post({ fault: error instanceof Error ? error.message : String(error) });
  }

  /**
   * Pyodide would wait for the snapshot before it sets up the engine. This does both at once.
   * @param {object} settings
   */
  async function createForSnapshot(settings) {
    const { memoryBytes, headerBytes, parts } = SNAPSHOT_LAYOUT;
    const module = await pyodideScripts._createPyodideModule(settings);
    if (module.HEAP8.length < memoryBytes) module.growMemory(memoryBytes);
    const { restoreSnapshot } = module.API, snapshot = await take("snapshot");
    const header = snapshot.slice(0, headerBytes);
    // Python calls its C functions through a trampoline. The snapshot has none, to suit every
    // engine, and would go by way of JavaScript each time. Keep the one that this engine has made.
    const { HEAP32, __PyRuntime, __PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET } = module;
    const place = (__PyRuntime + HEAP32[__PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET / 4]) / 4;
    const trampoline = HEAP32[place];
    let offset = headerBytes;
    for (const [address, bytes] of parts) {
      module.HEAP8.set(new Int8Array(snapshot.buffer, offset, bytes), address);
      offset += bytes;
    }
    HEAP32[place] = trampoline;
    release(snapshot);
    module.API.restoreSnapshot = () => restoreSnapshot(header);
    return module;
  }

  /** @param {boolean} fromSnapshot */
  async function start(fromSnapshot) {
    const engine = take("engine").then((bytes) =>
      WebAssembly.compile(bytes).finally(() => release(bytes))
    );
    // Pyodide asks the network for two files, and gets them from here. Restoring a snapshot
    // imports nothing, so that start need not wait for the standard library.
    self.fetch = async (url) => {
      const isNeeded = String(url).endsWith(".zip") && !fromSnapshot;
      const bytes = isNeeded ? await take("stdlib") : new Uint8Array();
      const response = { ok: true, arrayBuffer: () => bytes.buffer };
      return /** @type {Response} */ (/** @type {unknown} */ (response));
    };
    WebAssembly.instantiateStreaming = async (_response, imports) => {
      try {
        const module = await engine;
        return { module, instance: await WebAssembly.instantiate(module, imports) };
      } catch (error) {
        // Pyodide would only log this, and wait for ever.
        reportFault(error);
        throw error;
      }
    };
    const pyodide = await pyodideScripts.loadPyodide({
      indexURL: "file:///pyodide/",
      lockFileContents: PYODIDE_LOCK,
      createPyodideModule: fromSnapshot ? createForSnapshot : pyodideScripts._createPyodideModule,
      _loadSnapshot: fromSnapshot && new Uint8Array(),
    });
    const files = putFiles(pyodide, fromSnapshot ? ["stdlib", "core"] : ["core"]);
    // No code is run from text here: that would make the browser compile Python's compiler.
    if (!fromSnapshot) {
      await files;
      /** @type {{path: {append(path: string): void}}} */ (pyodide.pyimport("sys")).path
        .append(PATHS.core);
    }
    // A snapshot freezes the random state, so draw a fresh one.
    /** @type {{seed(): void}} */ (pyodide.pyimport("random")).seed();
    /** @type {{call: (...values: unknown[]) => string}} */
    const { call } = pyodide.pyimport("inferlab.ui.api");
    if (fromSnapshot) post({ isRestored: true });
    return { pyodide, call, files };
  }

  /**
   * A snapshot holds memory, not files. Until each arrives it is there but empty, so that reading
   * it is an error: Python would take a missing one for a missing module, and remember that.
   * @param {Pyodide} pyodide
   * @param {(keyof typeof PATHS)[]} names
   */
  async function putFiles({ FS }, names) {
    for (const name of names) FS.writeFile(PATHS[name], new Uint8Array());
    for (const name of names) FS.writeFile(PATHS[name], await take(name), { canOwn: true });
    hasFiles = true;
  }

  /**
   * The lessons are in the snapshot, so most calls need no file. Any other waits, and runs again.
   * @param {() => string} run
   * @param {Promise<void>} files
   */
  async function answerOf(run, files) {
    if (!hasFiles) {
      try {
        const answer = run();
        if (answer.startsWith('{"result"')) return answer;
      } catch { /* A real fault will be raised again. */ }
      await files;
    }
    return run();
  }

  /** @type {ReturnType<typeof start>} */
  let started;

  // Output is sent as it is written, since the code may hang at its next step. But a loop can write
  // faster than a page can listen, so past a few messages in a window it is gathered up.
  const WINDOW_MS = 200, MESSAGES_A_WINDOW = 20;
  /** @type {{stream: string, text: string}[]} */
  const unsent = [];
  let windowEnds = 0, messagesLeft = 0;

  function sendOutput() {
    if (unsent.length) post({ notice: { printed: unsent.splice(0) } });
  }

  function sendOutputIfDue() {
    if (!unsent.length) return;
    if (performance.now() > windowEnds) {
      [windowEnds, messagesLeft] = [performance.now() + WINDOW_MS, MESSAGES_A_WINDOW];
    }
    if (messagesLeft-- > 0) sendOutput();
  }

  /** @param {object} notice */
  function notify(notice) {
    sendOutput();
    post({ notice });
  }

  /** @type {(progress: number) => void} */
  const reportProgress = (progress) => notify({ progress });

  /** @type {(stream: string, text: string) => void} */
  function reportOutput(stream, text) {
    if (stream === "flood") return notify({ flood: text });
    const last = unsent.at(-1);
    if (last?.stream === stream) last.text += text;
    else unsent.push({ stream, text });
    sendOutputIfDue();
  }

  /**
   * The files of one of the build's zips, which are not compressed, as views of it. Pyodide would
   * copy the whole archive into Python's memory, which never shrinks.
   * @param {ArrayBuffer} archive
   * @returns {Generator<[string, Uint8Array]>}
   */
  function* storedFiles(archive) {
    const view = new DataView(archive), fileSignature = 0x04034b50, headerBytes = 30;
    for (let at = 0; view.getUint32(at, true) === fileSignature;) {
      const name = new Uint8Array(archive, at + headerBytes, view.getUint16(at + 26, true));
      const start = at + headerBytes + name.length + view.getUint16(at + 28, true);
      const bytes = new Uint8Array(archive, start, view.getUint32(at + 22, true));
      yield [new TextDecoder().decode(name), bytes];
      at = start + bytes.length;
    }
  }

  /**
   * @param {Pyodide} pyodide
   * @param {ArrayBuffer} archive
   */
  function install(pyodide, archive) {
    // Unpacked, because compiled modules cannot be imported from inside a zip.
    for (const [name, bytes] of storedFiles(archive)) {
      const path = `/lib/extra/${name}`;
      pyodide.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
      pyodide.FS.writeFile(path, bytes, { canOwn: true });
    }
    pyodide.runPython(
      `import importlib, sys; sys.path.append("/lib/extra"); importlib.invalidate_caches()`,
    );
  }

  /**
   * Shows Python the learner's files as a folder. Each is read from the disk only as it is needed.
   * @param {Pyodide} pyodide
   * @param {{path: string, files: File[]}} folder
   */
  function mount({ FS }, { path, files }) {
    FS.mkdirTree(path);
    FS.mount(FS.filesystems.WORKERFS, { files }, path);
  }

  /**
   * Readies this worker for a learner's code: memory has a limit, NumPy waits for its import, and
   * there is no bridge to JavaScript, over which the code could send a result of its own.
   * @param {Pyodide} pyodide
   * @param {ArrayBuffer} numpy
   * @param {{maxMemoryBytes: number}} limits
   */
  function confine(pyodide, numpy, { maxMemoryBytes }) {
    const { grow } = WebAssembly.Memory.prototype, pageBytes = 65536;
    WebAssembly.Memory.prototype.grow = function (/** @type {number} */ pages) {
      const fits = this.buffer.byteLength + pages * pageBytes <= maxMemoryBytes;
      if (fits) return grow.call(this, pages);
      notify({ isOutOfMemory: true });
      throw new RangeError("Out of memory.");
    };
    // Python reads this every few steps, to look for Ctrl+C. That visit to JavaScript is the only
    // moment at which WebKit can end the worker: without it, a stopped loop would spin for ever.
    pyodide.setInterruptBuffer({
      get 0() {
        sendOutputIfDue();
        return 0;
      },
      set 0(_signal) {/* Python clears it after each look. */},
    });
    const installOnImport = /** @type {(...hooks: (() => void)[]) => void} */ (pyodide.runPython(
      "from inferlab.course.lab.late_numpy import install_on_import; install_on_import",
    ));
    installOnImport(() => {
      notify({ phase: "numpy" });
      install(pyodide, numpy);
    }, () => notify({ phase: "running" }));
    for (const bridge of ["js", "pyodide_js"]) pyodide.unregisterJsModule(bridge);
    pyodide.runPython(`import sys
for name in [name for name in sys.modules if name.split(".")[0] in ("js", "pyodide_js")]:
    del sys.modules[name]`);
    Object.assign(self, { postMessage: undefined });
  }

  const LONG_RUN_MS = 50;

  /**
   * A finished simulation is a cycle of objects. Left to itself, Python lets a drag pile up dozens.
   * @param {Pyodide} pyodide
   */
  const collect = (pyodide) => /** @type {{collect(): void}} */ (pyodide.pyimport("gc")).collect();

  self.onmessage = async ({ data }) => {
    try {
      if (data.start) return void await (started = start(data.start === "snapshot"));
      if (data.payload) return slot(data.payload).resolve(data.bytes);
      const { pyodide, call, files } = await started;
      if (data.install || data.mount) await files;
      if (data.mount) mount(pyodide, data.mount);
      if (data.confine) confine(pyodide, data.install, data.confine);
      else if (data.install) install(pyodide, data.install);
      const run = () => call(data.name, data.json, reportProgress, reportOutput);
      const began = performance.now(), answer = await answerOf(run, files);
      sendOutput();
      post({ answer });
      if (data.name === "figure" && performance.now() - began > LONG_RUN_MS) collect(pyodide);
    } catch (error) {
      sendOutput();
      reportFault(error);
    }
  };
})();
