/** What Git, SSH, a registry or a chart repository answers to a client with no credentials. */
const REFUSAL =
  /authentication required|authorization failed|unauthorized|access denied|permission denied \(publickey|could not read Username|SSH_AUTH_SOCK|unable to authenticate|repository not found|\bDENIED\b|\b40[13] (?:Unauthorized|Forbidden)/i;

export function asksForCredentials(message: string): boolean {
  return REFUSAL.test(message);
}

/** `host/owner/name` of a repository's URL, whichever scheme, user and port it has. */
export function locationOf(url: string): string {
  return url
    .trim()
    .toLowerCase()
    .replace(/^\w+:\/\//, "")
    .replace(/^[^/]*@/, "")
    .replace(/^([^/:]+)(?::\d+\/|:)/, "$1/")
    .replace(/(?:\.git)?\/?$/, "");
}

export function hostOf(url: string): string {
  return locationOf(url).split("/", 1)[0] ?? "";
}
