import { expect, it } from "vitest";
import { proxyFromEnvironment } from "../../../src/sources/cluster/proxy.ts";

const PROXY = "http://proxy.invalid:3128";

it.each([
  ["https://api.example.com", "", true],
  ["https://api.example.com", "*", false],
  ["https://api.example.com", "example.com", false],
  ["https://example.com", "other.org, EXAMPLE.com", false],
  ["https://notexample.com", "example.com", true],
  ["https://example.com", ".example.com", true],
  ["https://api.example.com", "*.example.com", false],
  ["https://api.example.com:6443", "example.com:6443", false],
  ["https://api.example.com", "example.com:6443", true],
  ["https://10.1.2.3", "10.0.0.0/8", false],
  ["https://11.1.2.3", "10.0.0.0/8,11.0.0.0/99,11.0.0.0/", true],
  ["https://10.1.2.3:6443", "10.1.2.3:6443", false],
  ["https://[fd00::1]", "fd00::/8", false],
  ["https://[fd00::1]", "[fd00:0::1]:443", false],
  ["https://localhost:6443", "", false],
  ["https://127.0.0.1:6443", "", false],
  ["https://[::1]:6443", "", false],
])("%s with NO_PROXY=%s uses the proxy: %s", (server, NO_PROXY, proxied) => {
  expect(proxyFromEnvironment(new URL(server), { HTTPS_PROXY: PROXY, NO_PROXY })).toBe(proxied ? PROXY : undefined);
});

it("takes the variable of the server's scheme, in either case, with or without a scheme of its own", () => {
  const environment = { https_proxy: "secure.invalid:1", HTTP_PROXY: "socks5://plain.invalid:2" };
  expect(proxyFromEnvironment(new URL("https://a.invalid"), environment)).toBe("http://secure.invalid:1");
  expect(proxyFromEnvironment(new URL("http://a.invalid"), environment)).toBe("socks5://plain.invalid:2");
});
