import { withoutAddress } from "../../../containers/anchors.ts";
import type { ErrorLine } from "../../../containers/last-error.ts";

// These are the words of the C library and of the languages' runtimes, which programs pass on.
export const UNRESOLVED: RegExp =
  /no such host|name or service not known|name resolution|\bENOTFOUND|EAI_AGAIN|NXDOMAIN|UnknownHost|Unresolved ?Address|getaddrinfo|host not found|unknown host|bad address|does not resolve|no address associated|(?:n[o']t|unable to|failed to) (?:resolve|translate) (?:host|address|server|['"])/i;
const UNANSWERED =
  /connection refused|ECONNREFUSED|ETIMEDOUT|EHOSTUNREACH|ConnectException|i\/o timeout|timed out|timeout expired|no route to host|unreachable|(?:n[o']t|unable to|failed to|error) connect|timeout connecting/i;

export function isConnectionFailure({ text }: ErrorLine): boolean {
  const said = withoutAddress(text);
  return UNRESOLVED.test(said) || UNANSWERED.test(said);
}
