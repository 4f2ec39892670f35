import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { FENCE, PAGES } from "./pages.ts";

const prose = (page: string): string => readFileSync(page, "utf8").replace(FENCE, "");

/** As GitHub names a heading. */
const anchorsOf = (page: string): string[] =>
  [...prose(page).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

const links = PAGES.flatMap((page) =>
  [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    page,
    target: path ? join(dirname(page), path) : page,
    anchor,
  })),
);

it("every link in the docs leads to a file, and to a heading if it names one", () => {
  const broken = links.filter(
    ({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

it("every page is linked from another", () => {
  const linked = new Set(links.filter(({ page, target }) => page !== target).map(({ target }) => target));
  expect(PAGES.filter((page) => page !== "README.md" && !linked.has(page))).toEqual([]);
});

it("every path of this repository that the docs name exists", () => {
  const paths = PAGES.flatMap((page) =>
    [...prose(page).matchAll(/`((?:src|components|test|scripts|bench|examples|\.ci)\/[\w./-]*)`/g)].map(
      ([, path]) => path,
    ),
  );
  expect(paths.length).toBeGreaterThan(20);
  expect(paths.filter((path) => !existsSync(path))).toEqual([]);
});
