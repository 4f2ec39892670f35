import { BlockList, isIP } from "node:net";

/** The proxy that the environment names for a server, by Go's rules, which kubectl follows. */
export function proxyFromEnvironment(server: URL, environment: NodeJS.ProcessEnv): string | undefined {
  const variable = (name: string): string => environment[name] || environment[name.toLowerCase()] || "";
  const secure = server.protocol === "https:";
  const proxy = variable(secure ? "HTTPS_PROXY" : "HTTP_PROXY");
  const host = withoutBrackets(server.hostname);
  if (!proxy || host === "localhost") return undefined;
  const port = server.port || (secure ? "443" : "80");
  const exemptions = ["127.0.0.0/8", "::1", ...variable("NO_PROXY").toLowerCase().split(",")];
  if (exemptions.some((rule) => exempts(rule.trim(), host, port))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

function exempts(rule: string, host: string, port: string): boolean {
  if (rule === "*") return true;
  const [network = "", bits] = rule.split("/");
  if (isIP(network)) return inNetwork(host, network, bits);
  const [, name = "", onlyPort = port] = /^(.*?)(?::(\d+))?$/.exec(rule) ?? [];
  if (name === "" || onlyPort !== port) return false;
  if (isIP(withoutBrackets(name))) return inNetwork(host, withoutBrackets(name), undefined);
  // "example.com" covers itself and its subdomains; ".example.com" and "*.example.com" only the subdomains.
  const domain = name.replace(/^\*\./, ".");
  return domain.startsWith(".") ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function inNetwork(host: string, network: string, bits: string | undefined): boolean {
  const [family, width] = isIP(network) === 6 ? (["ipv6", 128] as const) : (["ipv4", 32] as const);
  if (isIP(host) !== isIP(network)) return false;
  if (bits !== undefined && !(/^\d+$/.test(bits) && Number(bits) <= width)) return false;
  const networks = new BlockList();
  networks.addSubnet(network, Number(bits ?? width), family);
  return networks.check(host, family);
}

export function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, "$1");
}
