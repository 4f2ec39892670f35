import type { ClusterLookup } from "../../languages/helm/functions.ts";
import { Unknown } from "../../model/data.ts";
import { topics } from "../../model/object-index.ts";
import { groupOf, targetOf } from "../../model/resource.ts";
import type { ListWant, ObjectWant } from "../../model/wants.ts";
import type { Source } from "../source.ts";

/** Answers a chart's `lookup` from a cluster. What has not been read is unknown, and is fetched for the next render. */
export class ChartLookups {
  private readonly wanted: (ListWant | ObjectWant)[] = [];

  constructor(private readonly cluster: Source) {}

  readonly lookup: ClusterLookup = (apiVersion, kindName, given, name) => {
    const { snapshot } = this.cluster;
    const kind = { group: groupOf(apiVersion), kind: kindName };
    const namespace = given === "" || snapshot.kinds.infoOf(kind).clusterScoped ? undefined : given;
    const target = targetOf(kind, namespace, name);
    const want = name === "" ? ({ type: "list", kind, namespace } as const) : ({ type: "object", target } as const);
    const answer = snapshot.answerTo(want);
    if (!answer) this.wanted.push(want);
    if (!answer || answer.state === "unknown") return new Unknown(answer?.reason ?? "the cluster was not asked");
    if (name !== "") return snapshot.objects.under(topics.exactly(target))[0]?.body;
    const items = snapshot.objects.under(namespace ? topics.inNamespace(kind, namespace) : topics.ofKind(kind));
    return { apiVersion, kind: `${kindName}List`, items: items.map(({ body }) => body) };
  };

  /** Resolves to whether there was anything to fetch. */
  async fetch(signal: AbortSignal): Promise<boolean> {
    const wants = this.wanted.splice(0);
    await this.cluster.fetch(wants, signal);
    return wants.length > 0;
  }
}
