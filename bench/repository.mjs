// A repository of 1,000 objects in kustomize overlays, scanned whole and compared with its last commit.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { asYaml, deployment, range, secret } from "./growth.mjs";
import { cached } from "./inputs.mjs";
import { medians, time, timedDoctor } from "./measure.mjs";

const APPS = 25;
const OVERLAYS = ["staging", "prod"];
/** Each is a Secret and its reader. */
const PAIRS = 10;

/** One old fault is committed, and a new one is in the working tree. */
function writeRepository(root, apps) {
  const write = (path, ...objects) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), asYaml(objects));
  };
  const writePair = (app, pair, key) => {
    const name = `app${app}-${pair}`;
    write(`app${app}/base/${pair}.yaml`, secret(undefined, name), deployment(undefined, name, name, key));
  };
  for (const app of range(apps)) {
    for (const pair of range(PAIRS)) writePair(app, pair, app + pair === 0 ? "pasword" : "password");
    write(`app${app}/base/kustomization.yaml`, { resources: range(PAIRS).map((pair) => `${pair}.yaml`) });
    for (const namespace of OVERLAYS)
      write(`app${app}/${namespace}/kustomization.yaml`, { namespace, resources: ["../base"] });
  }
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Add the apps"]])
    execFileSync("git", ["-c", "user.name=bench", "-c", "user.email=bench@example.com", ...args], {
      cwd: root,
      stdio: "pipe",
    });
  writePair(1, 0, "pasword");
}

export const repositoryOf = (apps) => cached(`repository-${apps}`, (root) => writeRepository(root, apps));

export async function repository({ runs }) {
  const cwd = await repositoryOf(APPS);
  const [plain, since] = await medians(
    runs,
    () => timedDoctor(["-f", "."], 2, {}, { cwd }),
    () => timedDoctor(["-f", ".", "--base", "HEAD"], 1, {}, { cwd }),
  );
  const ratio = since.seconds / plain.seconds;
  return [
    {
      work: `a repository of 1,000 objects in ${APPS * OVERLAYS.length} overlays`,
      ours: `${time(plain)}, ${plain.cpuSeconds.toFixed(2)} s of CPU`,
      peer: "",
      target: "under 5 s",
      met: plain.seconds < 5 && plain.objects === 1000,
    },
    {
      work: "the same with `--base`",
      ours: `${time(since)} (${ratio.toFixed(2)}×), ${since.cpuSeconds.toFixed(2)} s of CPU`,
      peer: `a plain scan: ${time(plain)}`,
      target: "2.2× its time",
      met: ratio <= 2.2,
    },
  ];
}
