import { listAt, stringAt } from "../../model/json.ts";
import { KindCatalogue } from "../../model/kind-catalogue.ts";
import { found } from "../../model/lookup.ts";
import { Client } from "./client.ts";
import { Discovery } from "./discovery.ts";
import type { ClusterOptions } from "./index.ts";
import { chooseContext } from "./kubeconfig.ts";
import { Login } from "./login.ts";
import { collectionPath } from "./query.ts";

const METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

/** For a shell's completion: the names of a kind's objects, or with no kind, the names of the server's kinds. */
export async function listNames(
  options: ClusterOptions,
  typedKind: string | undefined,
  namespace: string | undefined,
  signal: AbortSignal,
): Promise<string[]> {
  const context = chooseContext(options.kubeconfig, options.context);
  const login = new Login(context, options);
  await login.start();
  const client = new Client(login, options.requestTimeoutMs);
  const discovery = new Discovery(client);
  await discovery.refresh(signal);
  const served = await discovery.kinds(signal);
  if (typedKind === undefined) return served.map(({ kind }) => kind.toLowerCase());
  const catalogue = new KindCatalogue();
  for (const kind of served) catalogue.declare(kind);
  const [kind] = catalogue.named(typedKind);
  const endpoint = kind && found(await discovery.find(kind, signal));
  if (!endpoint) return [];
  const namesIn = async (where: string | undefined): Promise<string[]> => {
    const list = await client.json(collectionPath({ endpoint, namespace: where }, {}), signal, {
      accept: METADATA_ONLY,
    });
    return listAt(list, "items").flatMap((item) => stringAt(item, "metadata", "name") ?? []);
  };
  // As in a diagnosis, whoever may not list all namespaces gets the context's own.
  return namesIn(namespace).catch(() => (namespace === undefined ? namesIn(context.namespace) : []));
}
