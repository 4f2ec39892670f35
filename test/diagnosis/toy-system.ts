import { SECRET } from "../../src/model/kinds.ts";
import { targetOf, toResource } from "../../src/model/resource.ts";
import { unknown } from "../../src/model/value.ts";
import { reportStatus } from "../../src/systems/kit/status/report-status.ts";

export const TOY = { group: "toys.example.com", kind: "Toy", plural: "toys" };

/** The smallest system that uses the whole engine: a Toy reads Secrets, waits for other Toys, and writes a Secret. */
export function toySystem(described = []) {
  return {
    name: "Toy",
    versions: "all",
    kinds: [TOY, SECRET],
    producers: [TOY],
    provides({ kind, namespace, body: { spec } }) {
      if (kind !== "Toy" || !spec.writes) return [];
      const keys = new Map((spec.writes.keys ?? []).map((key) => [key, unknown("not generated yet", true)]));
      const { name, mode, exclusive, open } = spec.writes;
      return [{ kind: SECRET, namespace, name, mode, exclusive, contents: () => ({ keys, open }) }];
    },
    describe(object, world) {
      if (object.kind !== "Toy") return;
      described.push(object.name);
      const { spec, status } = object.body;
      if (spec.throws) throw new Error("toy bug");
      for (const [index, { name, key, namespace = object.namespace, optional }] of (spec.reads ?? []).entries()) {
        const field = (member) => ({ field: ["spec", "reads", index, member] });
        world.need({
          target: targetOf(SECRET, namespace, name),
          at: field("name"),
          key,
          keyAt: field("key"),
          optional,
        });
      }
      for (const [index, name] of (spec.after ?? []).entries()) {
        world.need({
          target: targetOf(TOY, object.namespace, name),
          at: { field: ["spec", "after", index] },
          ready: true,
        });
      }
      if (spec.broken)
        world.report({
          code: "field-invalid",
          subject: "broken",
          title: "broken",
          message: "broken",
          field: ["spec", "broken"],
        });
      if (status?.failing) reportStatus(world, object, { reason: "Failed", message: status.failing });
      for (const body of spec.applies ?? []) world.yields(toResource(body, { type: "memory" }));
    },
  };
}

export function toy(name, spec, { namespace = "a", status, ...metadata } = {}) {
  return { apiVersion: "toys.example.com/v1", kind: "Toy", metadata: { name, namespace, ...metadata }, spec, status };
}

export function secret(name, stringData, namespace = "a") {
  return { apiVersion: "v1", kind: "Secret", metadata: { name, namespace }, stringData };
}
