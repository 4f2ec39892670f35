// Writes to a loopback API server (./local-apiserver), for the tools that fill one.
import { readFileSync } from "node:fs";
import { Agent, request } from "node:https";

/**
 * Returns `send(method, path, body?)`, which rejects with the HTTP status as `error.status`.
 * Understands only a kubeconfig with one server, one certificate-authority file and one token.
 */
export function connect(kubeconfig) {
  const text = readFileSync(kubeconfig, "utf8");
  const field = (name) => {
    const found = [...text.matchAll(new RegExp(`[\\s{,]${name}: *"?([^"\\s,}]+)`, "g"))];
    if (found.length !== 1) throw new Error(`${kubeconfig} must have exactly one "${name}"`);
    return found[0][1];
  };
  const server = new URL(field("server"));
  if (server.protocol !== "https:" || server.hostname !== "127.0.0.1")
    throw new Error(`refusing ${server.origin}: only https://127.0.0.1 is allowed`);
  const agent = new Agent({ keepAlive: true, ca: readFileSync(field("certificate-authority")) });
  const authorization = `Bearer ${field("token")}`;

  return async (method, path, body) => {
    const contentType = method === "PATCH" ? "application/merge-patch+json" : "application/json";
    const headers = { authorization, "content-type": contentType, "user-agent": "test-tools" };
    const response = await new Promise((resolve, reject) => {
      const call = request(server.origin + path, { method, agent, headers, timeout: 60_000 }, resolve);
      call.on("timeout", () => call.destroy(new Error(`${method} ${path}: timed out`)));
      call.on("error", reject).end(JSON.stringify(body));
    });
    const reply = Buffer.concat(await response.toArray()).toString();
    const status = response.statusCode;
    if (status < 300) return JSON.parse(reply);
    throw Object.assign(new Error(`${method} ${path}: ${status} ${reply.slice(0, 500)}`), { status });
  };
}
