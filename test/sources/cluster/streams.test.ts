import { once } from "node:events";
import { createServer } from "node:http";
import { expect, it, onTestFinished } from "vitest";
import { Client } from "../../../src/sources/cluster/client.ts";
import { followStream } from "../../../src/sources/cluster/streams.ts";
import { eventually } from "./open.ts";

const LOG = { type: "log", namespace: "shop", pod: "web", container: "app", previous: false };
const stamped = (second, text) => `2024-01-01T00:00:0${second}.000000000Z ${text}`;

/** Follows a stream on a server that answers its requests with these functions, in turn. */
async function following(stream, ...replies) {
  const requests = [];
  const server = createServer((request, response) => replies[requests.push(request) - 1]?.(response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = new URL(`http://127.0.0.1:${server.address().port}`);
  const login = { server: url, access: async () => ({ options: { host: url.hostname, port: url.port } }) };
  const run = new AbortController();
  const heard = [];
  const done = followStream(new Client(login), stream, (streamed) => heard.push(streamed), run.signal);
  onTestFinished(async () => {
    run.abort();
    await done.catch(() => {});
    server.close().closeAllConnections();
  });
  return { requests, done, shows: (wanted) => eventually(() => expect(heard.at(-1)).toMatchObject(wanted)) };
}

it("follows a log through a restart, with its blank and unfinished lines, and repeats none", async () => {
  const first = [stamped(1, "starting"), stamped(1, ""), stamped(2, "fatal")].join("\n");
  const { requests, shows } = await following(
    LOG,
    (response) => response.end(first),
    (response) => response.write(`${first}\n${stamped(3, "again")}\n`),
  );
  await shows({ lines: ["starting", "", "fatal"], remark: expect.stringContaining("not running") });
  await shows({ lines: ["starting", "", "fatal", "again"], isLive: true, remark: undefined });
  expect(requests.map(({ method, url }) => `${method} ${url.split("?")[0]}`)).toEqual(
    Array(2).fill("GET /api/v1/namespaces/shop/pods/web/log"),
  );
});

it("keeps only the end of a flood", async () => {
  const flood = Array.from({ length: 30_000 }, (_, index) => `${stamped(1, index)}\n`).join("");
  const { shows } = await following(LOG, (response) => response.write(flood));
  await shows({ dropped: 25_000, lines: Array.from({ length: 5000 }, (_, index) => String(25_000 + index)) });
});

it("names the right that is lacking, and does not ask again", async () => {
  const { done, shows } = await following(LOG, (response) => response.writeHead(403).end("{}"));
  await done;
  await shows({ isLive: false, remark: "forbidden: needs get on pods/log" });
});

it("keeps a namespace's Events current", async () => {
  const event = (name, count) => ({ kind: "Event", metadata: { name }, count });
  const changes = [
    ["ADDED", event("a", 1)],
    ["ADDED", event("b", 1)],
    ["MODIFIED", event("a", 2)],
    ["DELETED", event("b", 1)],
  ];
  const { shows } = await following({ type: "events", namespace: "shop" }, (response) =>
    response.write(changes.map(([type, object]) => `${JSON.stringify({ type, object })}\n`).join("")),
  );
  await shows({ events: [event("a", 2)], isLive: true });
});
