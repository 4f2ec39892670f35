import { readFileSync } from "node:fs";
import { beforeAll, expect, it } from "vitest";
import { parse } from "yaml";
import { SECRET } from "../../../src/model/kinds.ts";
import { isOtherKind } from "../../../src/sources/cluster/other-kinds.ts";
import { KNOWN_KINDS, LISTED_KINDS } from "../../../src/systems/index.ts";
import { SERVER_PROGRAMS, useApiServer } from "../../support/api-server.ts";
import { describeWith } from "../../support/programs.ts";
import { loginKit } from "./logins.ts";
import { eventually, loaded, objectWant } from "./open.ts";

const RBAC = "/apis/rbac.authorization.k8s.io/v1";
const READ = ["get", "list", "watch"];
const everything = (verbs) => [{ apiGroups: ["*"], resources: ["*"], verbs }];
const documentedRules = () => parse(/```yaml\n(.*?)```/s.exec(readFileSync("docs/cluster-access.md", "utf8"))[1]).rules;
/** The page has the reader add these groups, as for any other CRD. */
const isOnlyInTable = (kind) => LISTED_KINDS.includes(kind) && isOtherKind(kind);
const unchecked = ({ findings }) =>
  findings.flatMap(({ code, message }) => (code === "unverified" ? message : [])).join("\n");
const summaryOf = ({ roots }) =>
  roots.map(({ code, resource }) => `${code} ${resource.kind}/${resource.namespace}/${resource.name}`);

it("the documented ClusterRole may read every kind that a system knows, and nothing but read", () => {
  const rules = documentedRules();
  const allows = ({ group, plural }) =>
    rules.some(
      ({ apiGroups, resources }) =>
        apiGroups.includes(group) && (resources.includes(plural) || resources.includes("*")),
    );
  const inClusters = KNOWN_KINDS.filter((kind) => kind.group !== "kustomize.config.k8s.io" && !isOnlyInTable(kind));
  expect(inClusters.filter((kind) => !allows(kind)).map(({ plural, group }) => `${plural}.${group}`)).toEqual([]);
  expect(new Set(rules.flatMap(({ verbs }) => verbs))).toEqual(new Set(READ));
});

describeWith(SERVER_PROGRAMS, "narrow rights", () => {
  const server = useApiServer();
  const [namespace, name] = ["flags", "toggles"];
  const broken = `Deployment/${namespace}/${name}`;
  let users = 0;
  let viewRules = [];

  beforeAll(async () => {
    // No controller runs to gather the rules of `view`, so take them from where it would.
    viewRules = (await server.send("GET", `${RBAC}/clusterroles/system:aggregate-to-view`)).rules;
  });

  /** The flags for a new user who has these rules: `[rules, namespace?]` for each binding. */
  async function userWith(grants, contextNamespace) {
    const kit = loginKit(server);
    const user = `user-${++users}`;
    for (const [index, [rules, only]] of grants.entries()) {
      const metadata = { name: `${user}-${index}` };
      const marker = { apiGroups: [""], resources: [`marker${index}`], verbs: ["get"] };
      await server.send("POST", `${RBAC}/clusterroles`, { metadata, rules: [...rules, marker] });
      await server.send("POST", only ? `${RBAC}/namespaces/${only}/rolebindings` : `${RBAC}/clusterrolebindings`, {
        metadata,
        roleRef: { kind: "ClusterRole", name: metadata.name },
        subjects: [{ kind: "ServiceAccount", namespace: "default", name: user }],
      });
      const spec = {
        user: `system:serviceaccount:default:${user}`,
        resourceAttributes: { namespace: only, verb: "get", resource: marker.resources[0] },
      };
      const review = () => server.send("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", { spec });
      await eventually(async () => expect((await review()).status.allowed).toBe(true));
    }
    return ["--kubeconfig", kit.kubeconfig({ token: await kit.token(user) }, { namespace: contextNamespace })];
  }

  it.each(["pod-env-key-renamed", "seed-secretgen-pruned-in-cluster", "seed-gitlab-ldap-wrong-key"])(
    "the documented ClusterRole sees all that an administrator sees in %s",
    async (title) => {
      await server.loadCase(title);
      const flags = await userWith([[documentedRules()]]);
      const [least, most] = [await server.doctor(flags), await server.doctor()];
      expect(summaryOf(least)).toEqual(summaryOf(most));
      expect(least.roots).not.toEqual([]);
      expect(unchecked(least)).not.toContain("forbidden");
      expect(server.audit().filter(({ verb }) => !READ.includes(verb))).toEqual([]);
    },
  );

  it("view, which has no Secrets, calls none missing", async () => {
    await server.loadCase("pod-env-key-renamed", "fixed");
    const result = await server.doctor(await userWith([[viewRules]]));
    expect(result).toMatchObject({ code: 0, roots: [] });
    expect(unchecked(result)).toMatch(/forbidden: needs (list|get) on secrets/);
  });

  it("view still finds what the kubelet's message proves", async () => {
    await server.loadCase("pod-env-key-renamed");
    expect(summaryOf(await server.doctor(await userWith([[viewRules]])))).toEqual([`key-missing ${broken}`]);
  });

  it("one namespace: it is read in place of all, and the report says so", async () => {
    await server.loadCase("pod-env-key-renamed");
    const flags = await userWith([[everything(READ), namespace]], namespace);
    const result = await server.doctor(flags);
    expect(summaryOf(result)).toEqual([`key-missing ${broken}`]);
    expect(unchecked(result)).toContain(`Only namespace ${namespace} was checked`);
    expect(unchecked(result)).not.toContain("needs list on pods");
    expect(await server.kt(["doctor", "-A", ...flags])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("-n"),
    });
    expect(await server.kt(["doctor", "-n", "default", ...flags])).toMatchObject({ code: 2, stdout: "" });
  });

  it("view everywhere and Secrets at home: both are used", async () => {
    await server.loadCase("pod-env-key-renamed");
    const [, kubeconfig] = await userWith([[viewRules], [everything(READ), namespace]], namespace);
    const { scope, listAnswer } = await loaded(kubeconfig);
    expect(scope).toEqual({});
    expect(listAnswer(SECRET)).toEqual({ state: "unknown", reason: "forbidden: needs list on secrets" });
    expect(listAnswer(SECRET, namespace).state).toBe("present");
  });

  it("get without list: a named workload is still diagnosed", async () => {
    await server.loadCase("pod-env-key-renamed");
    const flags = await userWith([[everything(["get"])]], namespace);
    const result = await server.doctor([`deploy/${name}`, ...flags]);
    expect(summaryOf(result)).toEqual([`key-missing ${broken}`]);
    expect(unchecked(result)).toMatch(/needs list on/);
    expect(await server.kt(["doctor", ...flags])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("KIND/NAME"),
    });
  });

  it("no logs: the crash is still reported, with the permission that is missing", async () => {
    await server.loadCase("pod-args-path-not-in-volume");
    const rules = documentedRules().map((rule) => ({
      ...rule,
      resources: rule.resources.filter((r) => r !== "pods/log"),
    }));
    const result = await server.doctor(await userWith([[rules.filter(({ resources }) => resources.length > 0)]]));
    expect(result.code).toBe(1);
    expect(JSON.stringify(result.findings)).toContain("needs get on pods/log");
  });

  it("no rights at all: one line, and no report", async () => {
    const nobody = ["--kubeconfig", `${server.kubeconfig}-nobody`];
    for (const args of [[], ["deploy/web"]]) {
      const result = await server.kt(["doctor", "-o", "json", ...args, ...nobody]);
      expect(result).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(/^.*forbidden: needs .*\n$/) });
    }
  });

  it("stops asking for what is refused again and again, but finds an object that a role names", async () => {
    await server.reset();
    const named = [{ apiGroups: [""], resources: ["secrets"], verbs: ["get"], resourceNames: ["s1"] }];
    const [, kubeconfig] = await userWith([[viewRules], [named, "default"]]);
    const { source, signal, snapshot } = await loaded(kubeconfig);
    const wantsIn = (where) => Array.from({ length: 100 }, (_, i) => objectWant(SECRET, where, `s${i}`));
    await source.fetch([...wantsIn("kube-system"), ...wantsIn("default")], signal);
    expect(snapshot.answerTo(objectWant(SECRET, "default", "s1")).state).toBe("absent");
    for (const want of wantsIn("kube-system"))
      expect(snapshot.answerTo(want)).toEqual({ state: "unknown", reason: "forbidden: needs get on secrets" });
    expect(server.audit().filter(({ requestURI }) => requestURI.includes("kube-system/secrets")).length).toBeLessThan(
      20,
    );
  });
});
