// The links of the top bar, with the reader's part of the site marked.

import { readAddress } from "app/address.js";
import { element, find } from "app/dom.js";
import { doors, forTeachers } from "app/doors.js";

/** @type {(words: string, href: string, routes: string[]) => {link: HTMLElement, routes: string[]}} */
const item = (words, href, routes) => ({ link: element("a", { href: `#${href}` }, words), routes });

/** @param {Lesson[]} pages */
const routesOf = (pages) => pages.map(({ route }) => route);

export function fillTopBar() {
  const items = [
    ...doors.map(({ id, name, lessons }) => {
      // A door with no page of its own leads to its list on the hub.
      const routes = routesOf(lessons), list = `/?${new URLSearchParams({ at: name })}`;
      return item(
        id[0].toUpperCase() + id.slice(1),
        routes.includes(`/${id}`) ? `/${id}` : list,
        routes,
      );
    }),
    item("Teach", "/lab/teaching", routesOf(forTeachers.lessons)),
    item("Glossary", "/glossary", ["/glossary"]),
    item("Progress", "/progress", ["/progress"]),
  ];
  const mark = () => {
    const { route } = readAddress();
    for (const { link, routes } of items) link.ariaCurrent = routes.includes(route) ? "true" : null;
  };
  mark();
  addEventListener("hashchange", mark);
  find(document, ".top-bar nav").append(...items.map(({ link }) => link));
  find(document, ".skip").addEventListener("click", () => find(document, "main").focus());
}
