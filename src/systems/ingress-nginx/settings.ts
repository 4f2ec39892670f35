import { fieldOfKey } from "../../model/contents.ts";
import type { FieldPath } from "../../model/field-path.ts";
import { itemsAt, stringAt } from "../../model/json.ts";
import { CONFIG_MAP, type Kind, SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import type { Resource } from "../../model/resource.ts";
import { flagOf } from "../kit/controllers/find-controllers.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import type { Need, World } from "../world.ts";
import { CONTROLLER_IMAGE, installations, qualified, settingsOf } from "./controller.ts";

interface Setting {
  readonly name: string;
  readonly kind: Kind;
  readonly keys?: readonly string[];
  readonly effect: string;
}

const FLAGS: readonly Setting[] = [
  {
    name: "default-ssl-certificate",
    kind: SECRET,
    keys: ["tls.crt", "tls.key"],
    effect: "a self-signed certificate is served in its place",
  },
];
const KEYS: readonly Setting[] = [
  { name: "proxy-set-headers", kind: CONFIG_MAP, effect: "its headers are not sent to backends" },
  { name: "add-headers", kind: CONFIG_MAP, effect: "its headers are not sent to clients" },
  { name: "ssl-dh-param", kind: SECRET, keys: ["dhparam.pem"], effect: "no DH parameters are used" },
];
/** Many installations name these without ever creating them. */
const OPTIONAL_FLAGS = ["configmap", "tcp-services-configmap", "udp-services-configmap"];

/** The controller's own references. It runs on without them, so each is a warning. */
export function checkSettings(workload: Resource, world: World): void {
  const containers = itemsAt(workload.body, "spec", "template", "spec", "containers");
  if (!containers.some(({ item }) => CONTROLLER_IMAGE.test(stringAt(item, "image") ?? ""))) return;
  const controller = installations(world).find((item) => item.workload.id === workload.id);
  if (!controller) return;
  for (const name of OPTIONAL_FLAGS) {
    const flag = flagOf(controller, name);
    const target = qualified(CONFIG_MAP, flag?.value);
    if (flag && target) world.need({ target, at: { field: flag.field, spell: () => undefined }, optional: true });
  }
  for (const setting of FLAGS) {
    const flag = flagOf(controller, setting.name);
    if (flag) checkSetting(setting, flag.value, workload, flag.field, world);
  }
  const target = settingsOf(controller);
  const configMap = target && found(world.get(target));
  for (const setting of KEYS) {
    const text = stringAt(configMap?.body, "data", setting.name);
    if (configMap && text) checkSetting(setting, text, configMap, fieldOfKey(configMap, setting.name), world);
  }
}

function checkSetting(
  { name, kind, keys, effect }: Setting,
  text: string,
  writtenIn: Resource,
  field: FieldPath,
  world: World,
): void {
  if (text.includes("$")) return;
  const written = stringAt(writtenIn.body, ...field) ?? "";
  const lead = written.startsWith("-") ? written.slice(0, written.indexOf("=") + 1) : "";
  const spell = (other: string, namespace: string | undefined): string | undefined =>
    namespace && `${lead}${namespace}/${other}`;
  const target = qualified(kind, text);
  if (target) {
    const note = `${name} names it, so ${effect}`;
    const need: Need = { target, at: { field, spell }, writtenIn, severity: "warning", note };
    for (const key of keys ?? [undefined]) world.need({ ...need, key });
    return;
  }
  const value = spell(text, writtenIn.namespace);
  world.report({
    code: "field-invalid",
    severity: "warning",
    resource: writtenIn,
    field,
    subject: name,
    title: `${name} takes namespace/name`,
    message: `${name} takes namespace/name, so ${kind.kind} ${text} is never found and ${effect}`,
    fixes: value ? [proposeSetting(`Write ${value}`, writtenIn, field, value)] : [],
  });
}
