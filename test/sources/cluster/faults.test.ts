import { once } from "node:events";
import { createServer } from "node:net";
import { beforeAll, expect, it, onTestFinished } from "vitest";
import { CONFIG_MAP, POD, SECRET } from "../../../src/model/kinds.ts";
import { KT, launch, SERVER_PROGRAMS, useApiServer } from "../../support/api-server.ts";
import { refuse, useFaultProxy } from "../../support/fault-proxy.ts";
import { describeWith } from "../../support/programs.ts";
import { loginKit } from "./logins.ts";
import { eventually, loaded, object, objectWant } from "./open.ts";

const FILLERS = 260;
const METRICS = { group: "metrics.k8s.io", kind: "PodMetrics" };
const SECOND_PAGE = /configmaps.*continue=/;
const silence = () => {};
async function cutHalfway({ upstream, response }) {
  const reply = await upstream();
  const body = Buffer.concat(await reply.toArray());
  response.writeHead(200, reply.headers).write(body.subarray(0, body.length / 2), () => response.destroy());
}

describeWith(SERVER_PROGRAMS, "a faulty network or server", () => {
  const server = useApiServer();
  const proxy = useFaultProxy(server);
  const doctor = (...args) => server.doctor(["--kubeconfig", proxy.kubeconfig, ...args]);
  const fillers = ({ snapshot }) => snapshot.objects.under("in:ConfigMap/many").length;
  const unchecked = ({ findings }) =>
    findings.filter(({ code }) => code === "unverified").map(({ message }) => message);

  async function lastWords(kubeconfig, ...args) {
    const result = await server.kt(["doctor", "-o", "json", "--kubeconfig", kubeconfig, ...args]);
    expect(result).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(/^.+\n$/) });
    return result.stderr;
  }

  beforeAll(async () => {
    await server.loadCase("pod-env-key-renamed", "fixed");
    const data = { text: "x".repeat(900) };
    await server.add(Array.from({ length: FILLERS }, (_, i) => object("ConfigMap", "many", `c${i}`, { data })));
  });

  it("a refused connection ends in one line", async () => {
    proxy.close();
    expect(await lastWords(proxy.kubeconfig)).toMatch(/context local at 127\.0\.0\.1:\d+: the connection was refused/);
  });

  it("a port that never speaks ends in one line", async () => {
    const mute = createServer((socket) => socket.on("error", () => {}).resume());
    await once(mute.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => mute.close());
    const cluster = { server: `https://127.0.0.1:${mute.address().port}` };
    expect(await lastWords(loginKit(server).kubeconfig({ token: "x" }, { cluster }))).toMatch(/no answer within 10 s/);
  });

  it("a server that falls silent ends in one line, without a wait for each kind", async () => {
    proxy.spoil(/\?/, silence);
    expect(await lastWords(proxy.kubeconfig, "--request-timeout", "2s")).toMatch(/no answer within 2 s/);
    expect(proxy.requests.length).toBeLessThan(20);
  });

  it("a reply that drips ends in a partial report, with no --request-timeout", async () => {
    const drip = ({ response }) => {
      const timer = setInterval(() => response.write(" "), 1000);
      response.writeHead(200).on("close", () => clearInterval(timer));
    };
    proxy.spoil(/secrets\?/, drip, 1);
    proxy.spoil(/secrets\?/, ({ response }) => refuse(response, 403));
    const report = await doctor();
    expect(unchecked(report).join()).toContain("Secret objects");
    expect(report.roots).toEqual([]);
  });

  it("a login page in place of the API is not taken for an empty cluster", async () => {
    const undo = proxy.spoil(/./, ({ response }) => response.end("<html>Sign in</html>"));
    expect(await lastWords(proxy.kubeconfig)).toMatch(/does not come from a Kubernetes API server/);
    undo();
    proxy.spoil(/\?/, ({ response }) => response.end("{}"));
    expect(await lastWords(proxy.kubeconfig)).toMatch(/no list/);
  });

  it("a cut in the middle of a page costs only that page", async () => {
    proxy.spoil(/configmaps/, cutHalfway, 1);
    proxy.spoil(SECOND_PAGE, cutHalfway, 1);
    const cluster = await loaded(proxy.kubeconfig);
    expect([cluster.listAnswer(CONFIG_MAP).state, fillers(cluster)]).toEqual(["present", FILLERS]);
    expect(proxy.matching(/configmaps/)).toHaveLength(4);
  });

  it("a list that fails after its first page is never whole", async () => {
    proxy.spoil(SECOND_PAGE, ({ response }) => refuse(response, 500));
    const { listAnswer } = await loaded(proxy.kubeconfig);
    expect(listAnswer(CONFIG_MAP)).toEqual({ state: "unknown", reason: "the server failed (HTTP 500)" });
  });

  it("429 is waited out for as long as Retry-After says", async () => {
    proxy.spoil(/\/secrets/, ({ response }) => refuse(response, 429, { "retry-after": "2" }), 1);
    expect((await loaded(proxy.kubeconfig)).listAnswer(SECRET).state).toBe("present");
    const [first, second] = proxy.matching(/\/secrets/);
    expect(second.at - first.at).toBeGreaterThanOrEqual(1990);
  });

  it("429 with a long Retry-After gives a partial report", async () => {
    proxy.spoil(/\/secrets/, ({ response }) => refuse(response, 429, { "retry-after": "3600" }));
    const result = await doctor();
    expect(result.roots).toEqual([]);
    expect(unchecked(result)).toContainEqual(expect.stringContaining("too busy (HTTP 429)"));
  });

  it("a passing 500 is tried again", async () => {
    proxy.spoil(/\/secrets/, ({ response }) => refuse(response, 500), 2);
    expect((await loaded(proxy.kubeconfig)).listAnswer(SECRET).state).toBe("present");
  });

  it.each([
    ["500", ({ response }) => refuse(response, 500), "HTTP 500"],
    ["silence", silence, "no answer"],
    ["a gateway's 404", ({ response }) => response.writeHead(404).end("not found"), "HTTP 404"],
  ])("%s for every Secret gives a partial report, with nothing missing", async (_, fault, words) => {
    proxy.spoil(/\/secrets/, fault);
    const result = await doctor("--request-timeout", "3s", "--fail-on", "info");
    expect(result).toMatchObject({ code: 1, roots: [] });
    expect(unchecked(result)).toContainEqual(expect.stringContaining(words));
  });

  it("an expired continue token starts the list again, and drops what has gone since", async () => {
    await server.send("POST", "/api/v1/namespaces/many/configmaps", { metadata: { name: "a-doomed" } });
    const expire = async ({ response }) => {
      await server.send("DELETE", "/api/v1/namespaces/many/configmaps/a-doomed");
      refuse(response, 410);
    };
    proxy.spoil(SECOND_PAGE, expire, 1);
    const cluster = await loaded(proxy.kubeconfig);
    expect([cluster.listAnswer(CONFIG_MAP).state, fillers(cluster)]).toEqual(["present", FILLERS]);

    proxy.spoil(SECOND_PAGE, ({ response }) => refuse(response, 410));
    expect((await loaded(proxy.kubeconfig)).listAnswer(CONFIG_MAP).reason).toMatch(/expired/);
  });

  it.each([
    ["aggregated", {}],
    ["legacy", { accept: "application/json" }],
  ])("a dead aggregated API costs only its own kinds, with %s discovery", async (_, headers) => {
    const services = "/apis/apiregistration.k8s.io/v1/apiservices";
    const name = `v1beta1.${METRICS.group}`;
    const service = { namespace: "default", name: "gone" };
    const spec = { group: METRICS.group, version: "v1beta1", groupPriorityMinimum: 1, versionPriority: 1, service };
    await server.send("POST", services, { metadata: { name }, spec: { ...spec, insecureSkipTLSVerify: true } });
    onTestFinished(() => server.send("DELETE", `${services}/${name}`));
    proxy.spoil(/^\/apis?$/, ({ pass }) => pass({ headers }));
    await eventually(async () => {
      const { fetch, listAnswer } = await loaded(proxy.kubeconfig);
      expect(listAnswer(POD).state).toBe("present");
      expect((await fetch(objectWant(METRICS, "default", "x"))).reason).toMatch(/unavailable/);
    });
  });

  it("a restart in the middle of a read is waited out", async () => {
    let restarted = null;
    const restart = ({ response }) => {
      proxy.close();
      response.destroy();
      restarted = new Promise((resolve) => setTimeout(resolve, 2000)).then(() => proxy.listen());
    };
    proxy.spoil(SECOND_PAGE, restart, 1);
    const cluster = await loaded(proxy.kubeconfig);
    await restarted;
    expect([...cluster.snapshot.answers.values()].filter(({ answer }) => answer.state === "unknown")).toEqual([]);
    expect(fillers(cluster)).toBe(FILLERS);
  });

  it.each([
    ["discovery", /^\/apis$/, silence],
    ["a list", /\/pods/, silence],
    ["a wait for Retry-After", /\/secrets/, ({ response }) => refuse(response, 429, { "retry-after": "25" })],
  ])("Ctrl-C ends %s", async (_, pattern, fault) => {
    proxy.spoil(pattern, fault);
    const args = [KT, "doctor", "-o", "json", "--request-timeout", "0", "--kubeconfig", proxy.kubeconfig];
    const { child, done } = launch(process.execPath, args, { env: server.env });
    await eventually(() => expect(proxy.matching(pattern)).not.toEqual([]));
    child.kill("SIGINT");
    const { code, signal, stdout } = await done;
    expect([130, "SIGINT"]).toContain(code ?? signal);
    expect(stdout).toBe("");
  });
});
