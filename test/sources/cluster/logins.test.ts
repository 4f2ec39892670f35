import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { beforeAll, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { SECRET } from "../../../src/model/kinds.ts";
import { KT, launch, SERVER_PROGRAMS, useApiServer } from "../../support/api-server.ts";
import { describeWith, isInstalled } from "../../support/programs.ts";
import { openTerminal } from "../../support/tmux.ts";
import { accountName, loginKit } from "./logins.ts";
import { eventually, loaded, objectWant } from "./open.ts";

/** Only this suite's proxies know the name. Go sends no loopback address through a proxy from the environment. */
const PROXIED_HOST = "api.kt.invalid";
const canMountPrivately = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "none", "/var/run"]).status === 0;
const base64 = (text) => Buffer.from(text).toString("base64");

describeWith(SERVER_PROGRAMS, "logging in", () => {
  const server = useApiServer();
  let kit = null;
  let [alice, bob] = ["", ""];

  beforeAll(async () => {
    await server.loadCase("pod-env-key-renamed");
    await server.kubectl(
      "create clusterrolebinding all --clusterrole=cluster-admin --group=system:authenticated".split(" "),
    );
    [alice, bob] = await Promise.all(["alice", "bob"].map(loginKit(server).token));
  });
  beforeEach(() => {
    kit = loginKit(server);
  });

  /** Runs both programs the same way, and returns the one identity that the server saw from both. */
  async function identityOfBoth(KUBECONFIG, { args = [], env = {}, wrapper = [] } = {}) {
    const run = (...command) => {
      const [program, ...rest] = [...wrapper, ...command, ...args];
      return launch(program, rest, { env: { ...server.env, KUBECONFIG, ...env }, cwd: "/" }).done;
    };
    server.clearAudit();
    const ours = await run(process.execPath, KT, "doctor", "-o", "json");
    expect(ours).toMatchObject({ code: 1, stderr: "" });
    const theirs = await run("kubectl", "auth", "whoami", "-o", "json");
    expect(theirs.code, theirs.stderr).toBe(0);
    const { userInfo } = JSON.parse(theirs.stdout).status;
    const seen = server.audit().map(({ user, impersonatedUser = user }) => impersonatedUser);
    expect(seen.length).toBeGreaterThan(0);
    for (const user of seen) expect(user).toEqual(userInfo);
    return userInfo;
  }
  const userOfBoth = async (...given) => (await identityOfBoth(...given)).username;

  async function refusal(KUBECONFIG, args = []) {
    const { code, stdout, stderr } = await server.kt(["doctor", "-o", "json", ...args], { env: { KUBECONFIG } });
    expect({ code, stdout, lines: stderr.trimEnd().split("\n").length }, stderr).toEqual({
      code: 2,
      stdout: "",
      lines: 1,
    });
    return stderr;
  }

  describe("the kubeconfig", () => {
    it("is never replaced by a default address", async () => {
      expect(await refusal(join(kit.dir, "none"))).toMatch(/no kubeconfig.*--demo.*-f/);
      expect(await refusal(kit.write("empty", ""))).toMatch(/no context.*--demo.*-f/);
      expect(await refusal(kit.kubeconfig({}, { "current-context": "" }))).toMatch(/no current context.*--context: a/);
      expect(await refusal(kit.kubeconfig({}, { cluster: { server: "" } }))).toMatch(/no cluster with a server/);
      expect(await refusal(kit.kubeconfig({}), ["--context", "b"])).toMatch(/no context b.*--context: a/);
      expect(await refusal(kit.kubeconfig({}), ["--kubeconfig", join(kit.dir, "none")])).toMatch(/no such file/);
    });

    it("is not quoted when it is broken", async () => {
      const line = await refusal(kit.write("broken", 'users:\n- user: {token: "s3cr3t-token\n'));
      expect(line).toMatch(/broken is not valid YAML at line \d/);
      expect(line).not.toContain("s3cr3t");
    });

    it("takes the first file's current context, and skips missing and empty files", async () => {
      const files = [join(kit.dir, "none"), kit.write("empty", ""), kit.kubeconfig({ token: alice })];
      const list = [...files, kit.kubeconfig({ token: bob }, { name: "b" })].join(":");
      expect(await userOfBoth(list)).toBe(accountName("alice"));
      expect(await userOfBoth(list, { args: ["--context", "b"] })).toBe(accountName("bob"));
    });

    it("takes the first definition of a name, and ranks --kubeconfig over KUBECONFIG", async () => {
      const [first, second] = [bob, alice].map((token, i) => kit.kubeconfig({ token }, { file: `${i}.yaml` }));
      expect(await userOfBoth(`${first}:${second}`)).toBe(accountName("bob"));
      expect(await userOfBoth(first, { args: ["--kubeconfig", second] })).toBe(accountName("alice"));
    });

    it("is ~/.kube/config by default", async () => {
      kit.kubeconfig({ token: bob }, { file: ".kube/config" });
      expect(await userOfBoth("", { env: { HOME: kit.dir } })).toBe(accountName("bob"));
    });
  });

  describe("credentials", () => {
    it("client certificates, as data or as files beside the kubeconfig that names them", async () => {
      const { cert, key } = kit.certificate("carol");
      const asData = { "client-certificate-data": base64(cert), "client-key-data": base64(key) };
      expect(await userOfBoth(kit.kubeconfig(asData))).toBe("carol");
      const users = kit.kubeconfig(
        { "client-certificate": "../carol.crt", "client-key": "../carol.key" },
        { file: "x/y" },
      );
      expect(await userOfBoth(`${kit.kubeconfig({}, { users: [] })}:${users}`)).toBe("carol");
      const mismatched = { ...asData, "client-key-data": base64(kit.certificate("dave").key) };
      expect(await refusal(kit.kubeconfig(mismatched))).toMatch(/do not belong together/);
    });

    it("a token file, which outranks a token", async () => {
      kit.write("token", `${bob}\n`);
      expect(await userOfBoth(kit.kubeconfig({ tokenFile: "token" }))).toBe(accountName("bob"));
      expect(await userOfBoth(kit.kubeconfig({ tokenFile: "token", token: alice }))).toBe(accountName("bob"));
    });

    it("an OIDC provider's token, while it lasts", async () => {
      const config = { "idp-issuer-url": kit.address, "client-id": "kubernetes", "id-token": alice };
      const withToken = (changes) =>
        kit.kubeconfig({ "auth-provider": { name: "oidc", config: { ...config, ...changes } } });
      expect(await userOfBoth(withToken({}))).toBe(accountName("alice"));
      expect(await refusal(withToken({ "id-token": `x.${base64('{"exp":1}')}.y` }))).toMatch(
        /expired; run any kubectl/,
      );
    });

    it("impersonation, from the kubeconfig and from flags", async () => {
      const extra = { "example.com/scope": ["a", "b"] };
      const file = kit.kubeconfig({
        token: alice,
        as: "zoë",
        "as-uid": "7",
        "as-groups": ["x", "y"],
        "as-user-extra": extra,
      });
      expect(await identityOfBoth(file)).toEqual({
        username: "zoë",
        uid: "7",
        groups: ["x", "y", "system:authenticated"],
        extra,
      });
      const args = ["--as", "eve", "--as-group", "p", "--as-group", "q"];
      expect(await identityOfBoth(kit.kubeconfig({ token: alice, as: "zoë", "as-groups": ["x"] }), { args })).toEqual({
        username: "eve",
        groups: ["p", "q", "system:authenticated"],
      });
    });

    it.runIf(canMountPrivately)("a pod's service account", async () => {
      const folder = "/var/run/secrets/kubernetes.io/serviceaccount";
      const script = `mount -t tmpfs none /var/run; mkdir -p ${folder}; cp ${kit.authority} ${folder}/ca.crt
        cp ${kit.write("token", bob)} ${folder}/token; exec "$@"`;
      const env = { KUBERNETES_SERVICE_HOST: "127.0.0.1", KUBERNETES_SERVICE_PORT: new URL(kit.address).port };
      const wrapper = ["unshare", "-rm", "sh", "-ec", script, "pod"];
      expect(await userOfBoth(kit.write("empty", ""), { env, wrapper })).toBe(accountName("bob"));
    });

    it("a rejected token, or an unknown authority, ends in one line", async () => {
      expect(await refusal(kit.kubeconfig({ token: "wrong" }))).toMatch(/rejected the login.*log in again/);
      const cluster = { "certificate-authority": join(server.dir, "client-ca.crt") };
      expect(await refusal(kit.kubeconfig({ token: alice }, { cluster }))).toMatch(/certificate is not trusted/);
    });

    it("with no authority in the kubeconfig, the system's are trusted and no other", async () => {
      const kubeconfig = kit.kubeconfig({ token: alice }, { cluster: { "certificate-authority": undefined } });
      const SSL_CERT_DIR = join(kit.write("trusted/company.pem", readFileSync(kit.authority)), "..");
      expect(await refusal(kubeconfig)).toMatch(/certificate is not trusted/);
      for (const env of [{ SSL_CERT_FILE: kit.authority }, { SSL_CERT_DIR }])
        expect(await userOfBoth(kubeconfig, { env })).toBe(accountName("alice"));
      const env = { KUBECONFIG: kubeconfig, NODE_EXTRA_CA_CERTS: kit.authority };
      expect((await server.doctor([], { env })).roots).toHaveLength(1);
    });

    it("insecure-skip-tls-verify", async () => {
      const cluster = { "certificate-authority": undefined, "insecure-skip-tls-verify": true };
      expect(await userOfBoth(kit.kubeconfig({ token: alice }, { cluster }))).toBe(accountName("alice"));
    });
  });

  describe("proxies", () => {
    const cluster = { server: `https://${PROXIED_HOST}`, "tls-server-name": "kubernetes" };
    function tunnel(socket, greeting) {
      const upstream = connect(Number(new URL(kit.address).port), "127.0.0.1", () => socket.write(greeting));
      socket.pipe(upstream).pipe(socket);
      for (const end of [socket, upstream]) end.on("error", () => {});
    }
    async function listen(proxy) {
      await once(proxy.listen(0, "127.0.0.1"), "listening");
      onTestFinished(() => proxy.close());
      return `127.0.0.1:${proxy.address().port}`;
    }

    it("HTTPS_PROXY and proxy-url, with a password", async () => {
      const asked = new Set();
      const proxy = createHttpServer().on("connect", ({ url, headers }, socket) => {
        asked.add(`${url} ${headers["proxy-authorization"]}`);
        tunnel(socket, "HTTP/1.1 200 OK\r\n\r\n");
      });
      const url = `http://me:pass@${await listen(proxy)}`;
      const user = { token: alice };
      expect(await userOfBoth(kit.kubeconfig(user, { cluster }), { env: { HTTPS_PROXY: url } })).toBe(
        accountName("alice"),
      );
      expect(await userOfBoth(kit.kubeconfig(user, { cluster: { ...cluster, "proxy-url": url } }))).toBe(
        accountName("alice"),
      );
      expect([...asked]).toEqual([`${PROXIED_HOST}:443 Basic ${base64("me:pass")}`]);
    });

    it("a SOCKS5 proxy, which resolves the name", async () => {
      const proxy = createServer((socket) =>
        socket.once("data", () => {
          socket.write(Buffer.from([5, 0]));
          socket.once("data", () => tunnel(socket, Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0])));
        }),
      );
      const through = { ...cluster, "proxy-url": `socks5://${await listen(proxy)}` };
      expect(await userOfBoth(kit.kubeconfig({ token: bob }, { cluster: through }))).toBe(accountName("bob"));
    });

    it("kubectl proxy's http:// address, with a path, which gets no credential", async () => {
      const args = ["proxy", "--port=0", "--api-prefix=/clusters/one/", "--kubeconfig", kit.kubeconfig({ token: bob })];
      const { child } = launch("kubectl", args, { env: server.env });
      onTestFinished(() => child.kill());
      const [address] = /127\.0\.0\.1:\d+/.exec(String(await once(child.stdout, "data")));
      const plain = { server: `http://${address}/clusters/one`, "certificate-authority": undefined };
      expect(await userOfBoth(kit.kubeconfig({ token: alice }, { name: "b", cluster: plain }))).toBe(
        accountName("bob"),
      );
    });
  });

  describe("an exec plugin", () => {
    const fetchOne = ({ fetch }, name) => fetch(objectWant(SECRET, "elsewhere", name));
    const lastUser = () => server.audit().at(-1).user.username;

    it("runs once, by a relative path, with the arguments and variables that kubectl gives it", async () => {
      const plugin = kit.plugin('test "$1 $PROFILE" = "get-token prod" || exit 1');
      plugin.answer({ token: alice });
      const exec = {
        ...plugin.exec,
        args: ["get-token"],
        env: [{ name: "PROFILE", value: "prod" }],
        provideClusterInfo: true,
      };
      const extensions = [{ name: "client.authentication.k8s.io/exec", extension: { audience: "x" } }];
      expect(await userOfBoth(kit.kubeconfig({ exec }, { cluster: { extensions } }))).toBe(accountName("alice"));
      const [ours, theirs, ...more] = plugin.runs();
      expect(ours).toEqual(theirs);
      expect(more).toEqual([]);
    });

    it("may give a certificate, and is skipped where a token is set", async () => {
      const plugin = kit.plugin();
      const { cert, key } = kit.certificate("carol");
      plugin.answer({ clientCertificateData: cert, clientKeyData: key });
      expect(await userOfBoth(kit.kubeconfig({ exec: plugin.exec, token: bob }))).toBe(accountName("bob"));
      expect(plugin.runs()).toEqual([]);
      expect(await userOfBoth(kit.kubeconfig({ exec: plugin.exec }))).toBe("carol");
    });

    it("that is missing, fails or prints rubbish ends in one line", async () => {
      const missing = { command: "no-such-plugin", installHint: "Install it\nwith brew" };
      expect(await refusal(kit.kubeconfig({ exec: missing }))).toMatch(
        /no-such-plugin was not found; Install it with brew/,
      );
      expect(await refusal(kit.kubeconfig({ exec: kit.plugin("exit 3").exec }))).toMatch(/failed \(exit code 3\)/);
      const line = await refusal(kit.kubeconfig({ exec: kit.plugin("echo s3cr3t-token; exit").exec }));
      expect(line).toMatch(/printed no ExecCredential/);
      expect(line).not.toContain("s3cr3t");
    });

    it("is run again when its token expires, once for all waiting requests", async () => {
      const plugin = kit.plugin();
      const expires = Date.now() + 3000;
      plugin.answer({ token: alice, expirationTimestamp: new Date(expires).toISOString() });
      const opening = loaded(kit.kubeconfig({ exec: plugin.exec }), { namespace: "default" });
      await eventually(() => expect(plugin.runs()).toHaveLength(1));
      const cluster = await opening;
      plugin.answer({ token: bob });
      const runs = plugin.runs().length;
      await eventually(() => expect(Date.now()).toBeGreaterThan(expires + 1000));
      await Promise.all(["a", "b", "c", "d"].map((name) => fetchOne(cluster, name)));
      expect(plugin.runs()).toHaveLength(runs + 1);
      await eventually(() => expect(lastUser()).toBe(accountName("bob")));
    });

    it("is run again after a 401, but not again and again", async () => {
      const plugin = kit.plugin(`test "$(wc -l < ${kit.dir}/runs)" = 1 && exec cat ${kit.dir}/revoked`);
      kit.write("revoked", readFileSync(plugin.answer({ token: "revoked" })));
      plugin.answer({ token: bob });
      await loaded(kit.kubeconfig({ exec: plugin.exec }));
      expect(plugin.runs()).toHaveLength(2);

      const hopeless = kit.plugin();
      hopeless.answer({ token: "revoked" });
      await expect(loaded(kit.kubeconfig({ exec: hopeless.exec }))).rejects.toThrow(/rejected the login/);
      expect(hopeless.runs()).toHaveLength(2);
    });

    it("that cannot renew leaves answers unknown, with the reason", async () => {
      const plugin = kit.plugin(`test -e ${kit.dir}/locked && exit 1`);
      plugin.answer({ token: alice, expirationTimestamp: new Date(0).toISOString() });
      const cluster = await loaded(kit.kubeconfig({ exec: plugin.exec }), { namespace: "flags" });
      kit.write("locked", "");
      let tries = 0;
      await eventually(async () => expect((await fetchOne(cluster, `s${tries++}`)).reason).toMatch(/start kt again/));
      const runs = plugin.runs().length;
      await fetchOne(cluster, "another");
      expect(plugin.runs()).toHaveLength(runs);
    });

    it.runIf(isInstalled("tmux"))("prompts before the UI opens, and never while it is open", async () => {
      const plugin = kit.plugin(
        'printf "Password: " >&2; read password < /dev/tty && test "$password" = open || exit 1',
      );
      plugin.answer({ token: alice, expirationTimestamp: new Date(Date.now() + 15_000).toISOString() });
      const kubeconfig = kit.kubeconfig({ exec: plugin.exec });
      const terminal = openTerminal([process.execPath, KT, "doctor"], { env: { KUBECONFIG: kubeconfig } });
      onTestFinished(() => terminal.close());
      await terminal.waitFor("Password:");
      terminal.type("open\r");
      await terminal.waitFor("q quit");
      await eventually(() => expect(plugin.runs().length).toBeGreaterThan(1));
      terminal.press("?");
      expect(await terminal.waitFor(/esc/)).not.toContain("Password:");
      expect(
        plugin
          .runs()
          .slice(0, 2)
          .map(({ spec }) => spec.interactive),
      ).toEqual([true, false]);
    });
  });
});
