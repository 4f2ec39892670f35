import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { Agent, createServer, request } from "node:https";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const DELAY_MS = 50;

/** Puts a loopback proxy before a running cluster. It holds back each request, and counts the open watches. */
export async function behindDelay(env) {
  const folder = dirname(env.KUBECONFIG);
  const text = readFileSync(env.KUBECONFIG, "utf8");
  const [origin] = /https:\/\/127\.0\.0\.1:\d+/.exec(text);
  const [cert, key] = ["crt", "key"].map((end) => readFileSync(join(folder, `certs/apiserver.${end}`)));
  const agent = new Agent({ ca: cert, keepAlive: true });
  const link = { watches: 0 };
  const proxy = createServer({ cert, key }, async (incoming, response) => {
    const isWatch = Number(incoming.url.includes("watch=true"));
    link.watches += isWatch;
    response.on("close", () => (link.watches -= isWatch));
    await sleep(DELAY_MS);
    const call = request(origin + incoming.url, { agent, headers: incoming.headers }, (reply) => {
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.on("error", () => response.destroy()).pipe(response);
    });
    call.on("error", () => response.destroy()).end();
    response.on("close", () => response.writableFinished || call.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  const KUBECONFIG = join(folder, "kubeconfig-delayed");
  writeFileSync(KUBECONFIG, text.replace(origin, `https://127.0.0.1:${proxy.address().port}`));
  return Object.assign(link, { env: { ...env, KUBECONFIG } });
}
