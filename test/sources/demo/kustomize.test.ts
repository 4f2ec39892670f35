import { expect, it } from "vitest";
import { diagnoseSnapshot } from "../../../src/diagnosis/doctor.ts";
import { Snapshot } from "../../../src/model/snapshot.ts";
import { addKustomizeIncident } from "../../../src/sources/demo/kustomize.ts";
import { describeWith } from "../../support/programs.ts";
import { enterTree, load } from "../../support/tree.ts";

function incident() {
  const snapshot = new Snapshot("complete");
  addKustomizeIncident(snapshot);
  return snapshot;
}

it("shows the stale annotation with simulated fixes, and asks for no build", () => {
  const { findings, wants } = diagnoseSnapshot(incident(), {});
  expect(wants.filter(({ type }) => type === "build")).toEqual([]);
  expect(findings).toMatchObject([
    { code: "object-missing", message: expect.stringContaining("portal/prod-client-ca") },
  ]);
  expect(findings[0].fixes.slice(0, 2).map(({ status }) => status)).toEqual(["simulated", "simulated"]);
});

describeWith(["kustomize"], "beside real kustomize", () => {
  it("embeds what each of its builds gives", async () => {
    const builds = [...incident().answers.values()];
    const files = builds[0].answer.value.objects.flatMap(({ origin }) => [
      origin.source.document.file,
      ...origin.source.trace.kustomizations,
    ]);
    enterTree(Object.fromEntries(files.map(({ path, text }) => [path, text])));
    const { ask } = await load({ kustomizations: ["portal"] });
    const essence = ({ objects }) =>
      objects.map(({ body, origin }) => [
        body,
        origin.source.trace.names.map(({ by, namespace, name }) => [by, namespace, name]),
      ]);
    expect(builds).toHaveLength(3);
    for (const { want, answer } of builds) expect(essence((await ask(want)).value)).toEqual(essence(answer.value));
  });
});
