// Starts the app. Python goes first, since it takes longest.

import { element, find } from "app/dom.js";
import { paths } from "app/outline.js";
import { watchPython } from "app/python-status.js";
import { startRouter } from "app/router.js";
import { startSearch } from "app/search.js";
import { isSingleFile, showLicencesInPlace } from "app/single-file.js";
import { startTermTips } from "app/terms.js";
import { startTheme } from "app/theme.js";
import { python } from "python/client.js";

function fillTopBar() {
  const links = [
    ...paths.map(({ id, lessons }) => [id[0].toUpperCase() + id.slice(1), lessons[0].route]),
    ["Glossary", "/glossary"],
    ["Progress", "/progress"],
  ];
  find(document, ".top-bar nav").append(
    ...links.map(([name, route]) => element("a", { href: `#${route}` }, name)),
  );
  find(document, ".skip").addEventListener("click", () => find(document, "main").focus());
}

if (!("oldBrowser" in document.documentElement.dataset)) {
  watchPython();
  python.start(new URLSearchParams(location.search).get("boot") === "plain" ? "plain" : "snapshot");
  startTheme();
  fillTopBar();
  startTermTips();
  startSearch();
  if (isSingleFile) showLicencesInPlace();
  find(document, "#cannot-start").remove();
  find(document, "#app").hidden = false;
  startRouter();
}
