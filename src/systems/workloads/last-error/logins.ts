import { posix } from "node:path";
import { holdsAnchor, quotedIn, wordsOf } from "../../../containers/anchors.ts";
import { environmentOf } from "../../../containers/environment.ts";
import type { ErrorLine } from "../../../containers/last-error.ts";
import { containerLabel, type KeySource } from "../../../containers/pod-spec.ts";
import { only } from "../../../model/collections.ts";
import type { Proposal } from "../../../model/fix.ts";
import { at } from "../../../model/json.ts";
import { found } from "../../../model/lookup.ts";
import { labelOf, type Resource } from "../../../model/resource.ts";
import { textOf } from "../../../model/value.ts";
import { appendItem, proposeSetting } from "../../kit/fixes/proposals.ts";
import { holderFinder, podSpecOf } from "../../kit/pods/workload.ts";
import type { Fault } from "../../world.ts";
import { envEntryFrom, keySourceLabel } from "../holders.ts";
import { containerLink } from "../links.ts";
import { type Address, addressesIn } from "./addresses.ts";
import { serviceOf } from "./connections.ts";
import type { Given } from "./given-text.ts";
import { faultAt, type Grounding, type LastError, logSays, placeLabel, placeName } from "./grounding.ts";
import { backendsOf } from "./services.ts";

const REFUSED_LOGIN =
  /authenticat\w+ (?:fail|error|required)|AuthenticationError|access denied for user|(?:invalid|incorrect|wrong|bad) (?:username-)?(?:password|credentials|passphrase|decrypt)|password (?:was|is) (?:incorrect|wrong)|WRONGPASS|NOAUTH|no password supplied|login failed|\b401\b.{0,3}unauthorized|not authori[sz]ed/i;
const PASSWORD_NAME = /pass(?:word|wd|phrase)?$|pwd$|token$|api_?key$|auth$/i;
const URL_WITH_PASSWORD = /:\/\/[^\s/:@]{0,200}:([^\s/@]{1,200})@/;
/** Services that a program uses later, and not as it starts. */
const SIDE_SERVICE = /smtp|mail|ldap|s3|aws|slack|github|token|api_?key/i;
const GENERAL_WORD = /^(?:pass\w*|pwd|token|api|key|auth|secret|url|uri|dsn|file|host|app)$/;

interface Password {
  readonly text: string;
  readonly source: KeySource | undefined;
}

export function isRefusedLogin({ text }: ErrorLine): boolean {
  return REFUSED_LOGIN.test(text);
}

/** A refused login names no password, so it lands on the only one that the container has for that server. */
export function groundLogin(error: LastError): Grounding | undefined {
  const line = error.lines.find(isRefusedLogin);
  if (!line) return undefined;
  const said = error.lines.map(({ text }) => text).join("\n");
  const addresses = addressesIn(error.given);
  const address = only(addresses.filter(({ host }) => holdsAnchor(said, host))) ?? only(addresses);
  const passwords = error.given.filter(
    ({ kind, name, text }) =>
      (kind !== "argument" && PASSWORD_NAME.test(posix.basename(name))) ||
      (kind === "variable" && URL_WITH_PASSWORD.test(text)),
  );
  // Of several, it is the one whose name shares a word with the error, or with the variable that names the server.
  const context = new Set([...wordsOf(said), ...wordsOf(address?.given.name ?? "")]);
  const fits = ({ name }: Given): boolean =>
    wordsOf(posix.basename(name)).some((word) => context.has(word) && !GENERAL_WORD.test(word));
  const isForOther = ({ kind, name }: Given): boolean =>
    kind === "variable" && (address ? wordsOf(name).some((word) => !GENERAL_WORD.test(word)) : SIDE_SERVICE.test(name));
  const given = only(passwords.filter(fits)) ?? only(passwords.filter((each) => !isForOther(each)));
  const target = address && serviceOf(error, address.host);
  const service = target && found(error.reader.get(target));
  const server = service && only(backendsOf(service, error.reader).workloads);
  const theirs = server && passwordsOf(server, error);
  if (!given) return passwords.length === 0 && address ? noLogin(error, line, address, theirs ?? []) : undefined;
  const password = URL_WITH_PASSWORD.exec(given.text)?.[1] ?? given.text;
  const isSame = theirs?.some(({ text }) => text === password);
  const other = isSame ? undefined : only(theirs ?? []);
  const users = error.given.filter(({ kind, name }) => kind === "variable" && /user(?:name)?$/i.test(name));
  const user = only(users.filter(({ text }) => quotedIn(line.text).includes(text)));
  // With the server's own password, the user's name is all that is left to be wrong.
  const place = { given: isSame && user ? user : given };
  const comparison =
    !server || !(isSame || other)
      ? ""
      : isSame
        ? ` The password is the one that ${labelOf(server)} is given, so the user is wrong, or the server's data keeps an older password.`
        : ` It differs from the one that ${labelOf(server)} is given${other?.source ? ` in ${keySourceLabel(other.source)}` : ""}.`;
  const fault: Fault = {
    ...faultAt(error, place, "is refused"),
    title: `the login in ${placeLabel(place)} is refused`,
    message: `The login that ${containerLabel(error.view.container)} takes from ${placeName(place)} is refused.${comparison} ${logSays(error, line)}`,
    fixes: [
      ...(other?.source && server?.namespace === error.workload.namespace ? readFrom(error, given, other.source) : []),
      { title: `Put the right login in ${placeLabel(place)}`, status: "needs-value" },
    ],
  };
  return { fault, line };
}

/** The server wants a login, and nothing that the container is given looks like one. */
function noLogin(
  error: LastError,
  line: ErrorLine,
  address: Address,
  theirs: readonly Password[],
): Grounding | undefined {
  const { workload, view } = error;
  const { container } = view;
  if (!/required|NOAUTH|no password|password: NO/i.test(line.text) || view.environment.open) return undefined;
  if (error.given.some(({ text }) => /pass|token/i.test(text))) return undefined;
  // Most programs are given some web address, such as a collector's, which has nothing to do with their database.
  const lead = address.given.text.slice(0, address.span.start);
  if (/https?:\/\/$/.test(lead) && !holdsAnchor(line.text, address.host)) return undefined;
  const message = `The server in ${placeName(address)} wants a password, and ${containerLabel(container)} is given none. ${logSays(error, line)}`;
  const lack = { code: "key-missing", title: `${containerLabel(container)} has no password`, message } as const;
  // A client that is given a URL takes its login from there too.
  if (lead.endsWith("://")) {
    const title = `Put the password into the URL in ${placeLabel(address)}, and keep that URL in a Secret`;
    const fixes: Proposal[] = [{ title, status: "needs-value" }];
    return { fault: { ...faultAt(error, address, "has no password"), ...lack, fixes }, line };
  }
  const source = only(theirs)?.source;
  // A program that reads REDIS_HOST most likely reads REDIS_PASSWORD.
  const name = address.given.name.replace(/HOST(?:NAME)?$/, "PASSWORD");
  const isKnown =
    source?.kind.kind === "Secret" &&
    name !== address.given.name &&
    serviceOf(error, address.host)?.namespace === workload.namespace;
  const fix: Proposal = isKnown
    ? {
        title: `Set ${name} from ${keySourceLabel(source)}`,
        edits: [appendItem(workload, [...container.field, "env"], envEntryFrom(name, source))],
        caveat: "The variable's name is a guess: use the one that the program reads",
      }
    : { title: "Give the container the server's password", status: "needs-value" };
  const fault: Fault = {
    ...lack,
    field: container.field,
    subject: "password",
    chain: [containerLink(workload, container, { status: "broken", detail: "is given no password" })],
    fixes: [fix],
  };
  return { fault, line };
}

function passwordsOf(server: Resource, { reader }: LastError): Password[] {
  return podSpecOf(server)
    .containers.flatMap((container) => [
      ...environmentOf(server.body, container, holderFinder(reader, server.namespace)).variables,
    ])
    .flatMap(([name, { value, source }]) => {
      const text = PASSWORD_NAME.test(name) ? textOf(value) : undefined;
      return text ? [{ text, source }] : [];
    });
}

function readFrom({ workload, view }: LastError, { name, text }: Given, source: KeySource): Proposal[] {
  const field = view.environment.variables.get(name)?.field;
  const hasOwnEntry = field && at(workload.body, ...field, "name") === name;
  if (!hasOwnEntry || source.kind.kind !== "Secret" || URL_WITH_PASSWORD.test(text)) return [];
  const title = `Read ${name} from ${keySourceLabel(source)}, as the server does`;
  return [proposeSetting(title, workload, field, envEntryFrom(name, source))];
}
