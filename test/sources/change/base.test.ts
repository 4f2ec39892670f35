import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Doctor } from "../../../src/diagnosis/doctor.ts";
import { openSince } from "../../../src/sources/change/index.ts";
import { diagnoseFully } from "../../../src/sources/rounds.ts";
import { resultOf } from "../../support/diagnose.ts";
import { kt } from "../../support/kt.ts";
import { describeWith } from "../../support/programs.ts";
import { enterTree, NEVER, writeTree } from "../../support/tree.ts";
import { commit, enterRepository, git, reader, secret, yaml } from "./manifests.ts";

async function since(options = {}, revision = "HEAD") {
  const paths = options.kustomizations ? [] : ["."];
  const source = openSince({ paths, kustomizations: [], complete: false, repositories: [], ...options }, revision);
  await source.load({}, () => {}, NEVER);
  const result = resultOf(await diagnoseFully(source, new Doctor(source.snapshot), NEVER));
  const { errors, warnings, unchanged, healed } = result.report.summary;
  return { ...result, counts: { fresh: errors + warnings, unchanged, healed } };
}

const DB = yaml(secret({ password: "hunter2-hunter2" }));
const BROKEN = { "apps/db.yaml": DB, "apps/web.yaml": yaml(reader("web", ["token"])) };
const ONE_OLD = { fresh: 0, unchanged: 1, healed: 0 };
const overlay = (name, key) => ({
  [`${name}/kustomization.yaml`]: yaml({ resources: ["all.yaml"] }),
  [`${name}/all.yaml`]: `${DB}---\n${yaml(reader("web", [key]))}`,
});

describeWith(["git"], "--base", () => {
  it("makes nothing new of a moved line, a new list entry or a renamed file", async () => {
    enterRepository(BROKEN);
    rmSync("apps/web.yaml");
    writeTree({ "apps/moved.yaml": `# moved\n\n${yaml(reader("web", ["password", "token"]))}` });
    expect((await since()).counts).toEqual(ONE_OLD);
  });

  it("reports the same fault in an untracked file there, and not in the old one", async () => {
    enterRepository(BROKEN);
    writeTree({ "apps/worker.yaml": yaml(reader("worker", ["token"])) });
    const { roots, counts } = await since();
    expect(roots).toMatchObject([{ location: { file: "apps/worker.yaml" }, affected: [] }]);
    expect(counts).toEqual({ ...ONE_OLD, fresh: 1 });
  });

  it("reports a fault that is copied into another overlay", async () => {
    enterRepository({ ...overlay("a", "token"), ...overlay("b", "password") });
    writeTree(overlay("b", "token"));
    expect((await since()).roots).toMatchObject([{ location: { file: "b/all.yaml" } }]);
  });

  it("does not let a cure in one overlay pay for the same fault in another", async () => {
    enterRepository({ ...overlay("a", "token"), ...overlay("b", "password") });
    writeTree({ ...overlay("a", "password"), ...overlay("b", "token") });
    expect((await since()).counts).toEqual({ fresh: 1, unchanged: 0, healed: 1 });
  });

  it("says that the change removes a key, and what it heals", async () => {
    enterRepository({ ...BROKEN, "apps/api.yaml": yaml(reader("api", ["password"])) });
    writeTree({ "apps/db.yaml": yaml(secret({ token: "t" })) });
    const { roots, report } = await since();
    expect(roots[0].message).toContain("1 workload reads the key password, which this change removes");
    expect(report.healed).toMatchObject([{ code: "key-missing", resource: { name: "web" } }]);
  });

  it("warns once of a deleted Secret that is still read, and not of one that was never there", async () => {
    const readers = Object.fromEntries(
      ["web", "api"].map((name) => [`${name}.yaml`, yaml(reader(name, ["password"]))]),
    );
    enterRepository({ "db.yaml": DB, ...readers });
    rmSync("db.yaml");
    expect((await since()).roots).toMatchObject([{ severity: "warning", code: "object-missing" }]);
    commit();
    expect((await since()).counts.fresh).toBe(0);
  });

  it("calls nothing healed that has only gone out of sight", async () => {
    enterRepository(BROKEN);
    rmSync("apps/db.yaml");
    expect((await since()).counts.healed).toBe(0);
    writeTree({ ...BROKEN, "apps/web.yaml": `${BROKEN["apps/web.yaml"]}  bad: [\n` });
    expect((await since()).counts).toMatchObject({ fresh: 1, healed: 0 });
  });

  it("counts a file that did not parse before, wherever its lines have gone", async () => {
    const text = `${DB}  bad: [\n`;
    enterRepository({ "a.yaml": text, "web.yaml": BROKEN["apps/web.yaml"] });
    rmSync("a.yaml");
    writeTree({ "b.yaml": `# one\n# two\n${text}` });
    expect((await since()).counts).toEqual(ONE_OLD);
  });

  it("reads a subfolder, from inside it too, a renamed one, and one that is new", async () => {
    const root = enterRepository(BROKEN);
    expect((await since({ paths: [join(root, "apps")] })).counts).toEqual(ONE_OLD);
    git("mv", "apps", "services");
    expect((await since({ paths: ["services"] })).counts).toEqual(ONE_OLD);
    commit();
    writeTree(overlay("fresh", "token"));
    expect((await since({ paths: ["fresh"] })).counts).toEqual({ fresh: 1, unchanged: 0, healed: 0 });
    process.chdir("services");
    expect((await since()).counts).toEqual(ONE_OLD);
  });

  it("works in a linked worktree, and on files that Git tracks although they match .gitignore", async () => {
    enterRepository(BROKEN);
    writeTree({ ".gitignore": "apps/\n" });
    commit();
    git("worktree", "add", "-q", "linked");
    process.chdir("linked");
    expect((await since()).counts).toEqual(ONE_OLD);
  });

  it("renders a chart with the values of each revision", async () => {
    enterRepository({
      "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
      "chart/templates/all.yaml": `${DB}---\n${yaml(reader("web", ["token", "x"])).replace("key: x", "key: {{ .Values.key }}")}`,
      "prod.yaml": "key: password\n",
    });
    const options = { paths: ["chart"], chart: { values: ["prod.yaml"] } };
    expect((await since(options)).counts).toEqual(ONE_OLD);
    writeTree({ "prod.yaml": "key: pasword\n" });
    expect((await since(options)).roots).toMatchObject([{ location: { file: "prod.yaml" } }]);
  });

  it("takes an archive after --chart", async () => {
    enterRepository({ ...BROKEN, "web.tgz": "" });
    const repositories = [{ url: "chart:web", folder: "web.tgz", isChart: true }];
    expect((await since({ repositories })).counts).toEqual(ONE_OLD);
  });

  it("reads an Application's source at each revision, through the checkout's remote", async () => {
    const repoURL = "https://git.example.com/team/apps.git";
    const application = (name, path) => ({
      apiVersion: "argoproj.io/v1alpha1",
      kind: "Application",
      metadata: { name, namespace: "argocd" },
      spec: {
        project: "default",
        source: { repoURL, path },
        destination: { server: "https://kubernetes.default.svc", namespace: "shop" },
      },
    });
    enterRepository({ ...BROKEN, "argo/all.yaml": yaml(application("shop", "apps"), application("old", "gone")) });
    git("remote", "add", "origin", repoURL);
    expect((await since({ paths: ["argo"] })).counts).toEqual({ ...ONE_OLD, unchanged: 2 });
    writeTree({ "apps/api.yaml": yaml(reader("api", ["user"])) });
    expect((await since({ paths: ["argo"] })).roots).toMatchObject([{ location: { file: "apps/api.yaml" } }]);
  });

  it("follows no link of the old revision out of its copy", async () => {
    const outside = enterTree(BROKEN);
    enterRepository({ "db.yaml": DB, "web.yaml": { link: join(outside, "apps/web.yaml") } });
    rmSync("web.yaml");
    writeTree({ "web.yaml": BROKEN["apps/web.yaml"] });
    expect((await since()).counts).toEqual({ fresh: 1, unchanged: 0, healed: 0 });
  });

  it("runs no hook or filter, leaves the index alone, and keeps no copy", async () => {
    const root = enterRepository({ ...BROKEN, ".gitattributes": "*.yaml filter=spy diff=spy export-ignore\n" });
    git("mv", "apps", "services");
    for (const setting of ["filter.spy.smudge", "filter.spy.clean", "diff.spy.textconv", "core.fsmonitor"])
      git("config", setting, `touch ${root}/ran; cat`);
    mkdirSync("temp");
    const index = () => [readFileSync(".git/index"), statSync(".git/index").mtimeMs];
    const before = index();
    const { code, stdout } = await kt(["doctor", "-f", "services", "--base", "HEAD", "-o", "sarif"], {
      env: { TMPDIR: join(root, "temp") },
    });
    expect([code, JSON.parse(stdout).runs[0].results]).toEqual([0, []]);
    expect([existsSync("ran"), readdirSync("temp"), index()]).toEqual([false, [], before]);
  });

  it("says in one line why there is nothing to compare with", async () => {
    const root = enterRepository(BROKEN);
    commit();
    await expect(since({}, "--output=x")).rejects.toThrow("names no commit");
    await expect(since({ paths: ["-"] })).rejects.toThrow("standard input is in no Git checkout");
    git("clone", "-q", "--depth=1", `file://${root}`, "shallow");
    expect(await kt(["doctor", "-f", "shallow", "--base", "HEAD~1"])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/^kt: .* shallow clone; .*\n$/),
    });
  });
});

describeWith(["git", "kustomize"], "--base with kustomize", () => {
  it("sees through a generated name's hash, with an env file that Git ignores", async () => {
    const kustomization = (literal) =>
      yaml({
        namespace: "shop",
        resources: ["web.yaml"],
        secretGenerator: [{ name: "db", envs: [".env"], literals: [literal] }],
      });
    enterRepository({
      ".gitignore": ".env\n",
      "prod/.env": "password=hunter2-hunter2\n",
      "prod/web.yaml": BROKEN["apps/web.yaml"],
      "prod/kustomization.yaml": kustomization("user=a"),
    });
    writeTree({ "prod/kustomization.yaml": kustomization("user=b") });
    expect((await since({ kustomizations: ["prod"] })).counts).toEqual(ONE_OLD);
    expect((await since()).counts).toEqual(ONE_OLD);
  });
});
