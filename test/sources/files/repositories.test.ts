import { expect, it } from "vitest";
import { Snapshot } from "../../../src/model/snapshot.ts";
import { canonicalUrl } from "../../../src/sources/files/repositories.ts";
import { withRepositories } from "../../../src/sources/files/with-repositories.ts";
import { configMap, enterTree, load, NEVER } from "../../support/tree.ts";

const repository = "https://git.example.com/team/deploy";
const repositories = [{ url: repository, folder: "repo" }];
const TREE = {
  "a.yaml": configMap("a"),
  "private.txt": "private",
  "repo/x/b.yaml": configMap("b"),
  "repo/out": { link: "../private.txt" },
};

it.each([
  "https://user:token@GIT.example.com:443/Team/Deploy.git/",
  "git@git.example.com:team/deploy.git",
  "ssh://git@git.example.com:2222/team/deploy",
  "ssh://git@git.example.com:team/deploy",
  "git.example.com/team/deploy",
])("takes %s for the same repository", (url) => expect(canonicalUrl(url)).toBe(canonicalUrl(repository)));

it("answers files and trees, and reads nothing outside the checkout", async () => {
  enterTree({ ...TREE, "repo/k/kustomization.yaml": "resources: [../../a.yaml]" });
  const { ask } = await load({ paths: ["a.yaml"], repositories });
  const file = (path) => ask({ type: "file", repository, path });
  expect(await file("/x/b.yaml")).toEqual({ state: "present", value: configMap("b") });
  expect(await file("x/gone.yaml")).toEqual({ state: "absent" });
  for (const path of ["../private.txt", "out"]) expect(await file(path)).toMatchObject({ state: "unknown" });
  expect((await ask({ type: "tree", repository })).value).toEqual(["k/kustomization.yaml", "x/b.yaml"]);
  expect(await ask({ type: "tree", repository: `${repository}2` })).toMatchObject({ state: "unknown" });
  expect(await ask({ type: "build", request: { repository, path: "k" } })).toMatchObject({
    reason: expect.stringContaining("outside"),
  });
});

it("lets a scanned checkout stand for itself and for its remotes", async () => {
  enterTree({
    "x/a.yaml": configMap("a"),
    ".git/config": '[remote "origin"]\n\turl = git@git.example.com:team/deploy.git\n',
  });
  const { ask } = await load({ paths: ["x"] });
  for (const url of [".", repository])
    expect((await ask({ type: "tree", repository: url })).value).toEqual(["x/a.yaml"]);
});

it("answers for a cluster, and passes the other wants on", async () => {
  enterTree(TREE);
  const passed = [];
  const cluster = {
    label: "c",
    snapshot: new Snapshot("cluster"),
    load: async () => ({}),
    fetch: async (wants) => passed.push(...wants),
  };
  const [tree, list] = [
    { type: "tree", repository },
    { type: "list", kind: { group: "", kind: "Pod" } },
  ];
  await withRepositories(cluster, repositories).fetch([tree, list], NEVER);
  expect([passed, cluster.snapshot.answerTo(tree).value]).toEqual([[list], ["x/b.yaml"]]);
});

it("leaves a cluster able to follow a log", async () => {
  enterTree(TREE);
  const cluster = { snapshot: new Snapshot("cluster"), follow: async () => "followed" };
  expect(await withRepositories(cluster, repositories).follow?.()).toBe("followed");
});

it("refuses a checkout that is not there", async () => {
  enterTree({ "a.yaml": configMap("a") });
  await expect(load({ repositories })).rejects.toThrow("--repo names repo, which is no folder");
});
