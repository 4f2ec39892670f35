import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const accountName = (name) => `system:serviceaccount:default:${name}`;

/** Ways to write kubeconfigs and credentials for a test server, in a folder of their own. */
export function loginKit(server) {
  const dir = mkdtempSync(join(server.dir, "login-"));
  const [address] = /https:\/\/127\.0\.0\.1:\d+/.exec(readFileSync(server.kubeconfig, "utf8"));
  const authority = join(server.dir, "certs/apiserver.crt");
  const write = (name, text, mode) => {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text, { mode });
    return join(dir, name);
  };
  return {
    dir,
    address,
    authority,
    write,

    /** One context, whose cluster and user have its name. */
    kubeconfig(user, { cluster = {}, name = "a", file = `${name}.yaml`, namespace, ...rest } = {}) {
      const config = {
        apiVersion: "v1",
        kind: "Config",
        clusters: [{ name, cluster: { server: address, "certificate-authority": authority, ...cluster } }],
        users: [{ name, user }],
        contexts: [{ name, context: { cluster: name, user: name, namespace } }],
        "current-context": name,
      };
      return write(file, JSON.stringify({ ...config, ...rest }));
    },

    /** The token of a service account in `default`. */
    async token(name) {
      const accounts = "/api/v1/namespaces/default/serviceaccounts";
      await server.send("POST", accounts, { metadata: { name } }).catch(() => {});
      return (await server.send("POST", `${accounts}/${name}/token`, { spec: {} })).status.token;
    },

    certificate(name) {
      const [cert, key] = ["crt", "key"].map((end) => join(dir, `${name}.${end}`));
      const signer = ["-CA", join(server.dir, "client-ca.crt"), "-CAkey", join(server.dir, "client-ca.key")];
      const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes".split(" ");
      const leaf = ["-subj", `/CN=${name}`, "-addext", "basicConstraints=CA:FALSE"];
      execFileSync("openssl", [...request, ...leaf, ...signer, "-keyout", key, "-out", cert], { stdio: "pipe" });
      return { cert: readFileSync(cert, "utf8"), key: readFileSync(key, "utf8") };
    },

    /** An exec plugin that prints the last status given to `answer`, after running `script`. */
    plugin(script = "") {
      const apiVersion = "client.authentication.k8s.io/v1";
      const runs = write("runs", "");
      const body = `#!/bin/sh\necho "$KUBERNETES_EXEC_INFO" | tr -d '\\n' >> ${runs}; echo >> ${runs}\n${script}\ncat ${dir}/credential\n`;
      write("bin/plugin", body, 0o755);
      return {
        exec: { apiVersion, command: "./bin/plugin", interactiveMode: "IfAvailable" },
        answer: (status) => write("credential", JSON.stringify({ apiVersion, kind: "ExecCredential", status })),
        runs: () =>
          readFileSync(runs, "utf8")
            .split("\n")
            .filter(Boolean)
            .map((line) => JSON.parse(line)),
      };
    },
  };
}
