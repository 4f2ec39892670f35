import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { Agent, createServer, request as forwardRequest } from "node:https";
import { Server } from "node:net";
import { join } from "node:path";
import { afterEach, beforeEach } from "vitest";

/** Answers as the API server does when it refuses. */
export function refuse(response, code, headers = {}) {
  response.writeHead(code, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify({ kind: "Status", apiVersion: "v1", status: "Failure", code }));
}

/** A loopback proxy in front of the real server, with the server's own certificate, that can spoil any request. */
class FaultProxy {
  /** Every request so far: `{ method, url, headers, at }`. */
  requests = [];
  connections = 0;
  mostAtOnce = 0;
  /** Leads through the proxy. */
  kubeconfig;
  #faults = [];
  #sockets = new Set();
  #inFlight = 0;
  #listener;
  #port = 0;

  async start(server) {
    const text = readFileSync(server.kubeconfig, "utf8");
    const [origin] = /https:\/\/127\.0\.0\.1:\d+/.exec(text);
    const [cert, key] = ["crt", "key"].map((end) => readFileSync(join(server.dir, `certs/apiserver.${end}`)));
    const agent = new Agent({ ca: cert, keepAlive: true });
    [this.requests, this.#faults, this.connections, this.mostAtOnce, this.#port] = [[], [], 0, 0, 0];
    this.#listener = createServer({ cert, key }, (request, response) => this.#serve(origin, agent, request, response));
    this.#listener.on("connection", (socket) => {
      this.connections++;
      this.#sockets.add(socket.on("close", () => this.#sockets.delete(socket)));
    });
    await this.listen();
    this.kubeconfig = join(server.dir, "kubeconfig-proxy");
    writeFileSync(this.kubeconfig, text.replace(origin, `https://127.0.0.1:${this.#port}`));
  }

  /**
   * Lets `fault({ request, response, pass, upstream })` answer the next `times` requests whose URL matches.
   * `pass(changes)` forwards the request; `upstream(changes)` resolves to the server's reply. Returns the fault's undo.
   */
  spoil(pattern, fault, times = Number.POSITIVE_INFINITY) {
    const entry = { pattern, fault, times };
    this.#faults.push(entry);
    return () => {
      entry.times = 0;
    };
  }

  matching(pattern) {
    return this.requests.filter(({ url }) => pattern.test(url));
  }

  cutConnections() {
    for (const socket of this.#sockets) socket.destroy();
  }

  /** Refuses connections until `listen`. */
  close() {
    // The HTTPS server's own `close` can trip over a connection that is being torn down.
    Server.prototype.close.call(this.#listener);
    this.cutConnections();
  }

  async listen() {
    await once(this.#listener.listen(this.#port, "127.0.0.1"), "listening");
    this.#port = this.#listener.address().port;
  }

  #serve(origin, agent, request, response) {
    const { method, url, headers } = request;
    this.requests.push({ method, url, headers, at: Date.now() });
    this.mostAtOnce = Math.max(this.mostAtOnce, ++this.#inFlight);
    response.on("close", () => this.#inFlight--);
    const upstream = (changes = {}) =>
      new Promise((resolve) => {
        const options = { agent, headers: { ...headers, ...changes.headers } };
        const call = forwardRequest(origin + (changes.url ?? url), options, resolve);
        call.on("error", () => response.destroy()).end();
        response.on("close", () => response.writableFinished || call.destroy());
      });
    const pass = async (changes) => {
      const reply = await upstream(changes);
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.on("error", () => response.destroy()).pipe(response);
    };
    const spoiled = this.#faults.find(({ pattern, times }) => times > 0 && pattern.test(url));
    if (!spoiled) return pass();
    spoiled.times--;
    return spoiled.fault({ request, response, pass, upstream });
  }
}

/** A fresh proxy for each test of the enclosing suite. */
export function useFaultProxy(server) {
  const proxy = new FaultProxy();
  beforeEach(() => proxy.start(server));
  afterEach(() => proxy.close());
  return proxy;
}
