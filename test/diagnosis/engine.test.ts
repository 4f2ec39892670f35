import { describe, expect, it } from "vitest";
import { farEnd, outerEdges } from "../../src/model/graph-neighbourhood.ts";
import { examine } from "../support/diagnose.ts";
import { secret, TOY, toy, toySystem } from "./toy-system.ts";

const run = (objects, options = {}) => examine(objects, { systems: [toySystem()], ...options });
const brief = (findings) => findings.map(({ code, resource, severity }) => `${severity} ${code} ${resource.name}`);
const reader = (name, secretName, key) => toy(name, { reads: [{ name: secretName, key }] });

describe("a need", () => {
  it("names the missing key and offers the near one", () => {
    const { roots } = run([secret("db", { "db-password": "x", user: "y" }), reader("web", "db", "db_password")]);
    expect(roots).toMatchObject([
      {
        code: "key-missing",
        field: "spec.reads[0].key",
        message: "Secret db has no key db_password; it has db-password, user",
      },
    ]);
    expect(roots[0].fixes.map(({ status, title }) => `${status}: ${title}`)).toEqual([
      "simulated: Use the key db-password",
      "needs-value: Add the key db_password to Secret db",
    ]);
  });

  it("does not offer an object of a similar name that lacks the key", () => {
    const fixesFor = (data) =>
      run([secret("orders-db", data), reader("web", "order-db", "url")]).roots[0].fixes.map(({ title }) => title);
    expect(fixesFor({ url: "x" })).toEqual(["Use Secret orders-db", "Create Secret a/order-db"]);
    expect(fixesFor({ other: "x" })).toEqual(["Create Secret a/order-db"]);
  });

  it("creates a missing Secret with every key that the object asks for", () => {
    const { roots } = run([toy("web", { reads: ["user", "password"].map((key) => ({ name: "db", key })) })]);
    expect(roots).toHaveLength(1);
    expect(roots[0].fixes[0].command).toBe(
      "kubectl -n a create secret generic db --from-literal='user=<VALUE>' --from-literal='password=<VALUE>'",
    );
  });

  it("is unknown, once for each reason and kind, when the files are partial", () => {
    const { findings, report } = run([reader("web", "db", "k"), reader("api", "cache", "k")], { complete: false });
    expect(brief(findings)).toEqual(["info unverified web"]);
    expect(findings[0].message).toBe("Could not check 2 Secret objects (a/db, a/cache): not in the files");
    expect(report.summary).toEqual({ objects: 2, errors: 0, warnings: 0, unverified: 1, ignored: 0 });
  });

  it("warns of the same name in another namespace, unless that is another environment", () => {
    const objects = [secret("db", { k: "x" }, "b"), reader("web", "db", "k")];
    expect(brief(run(objects, { complete: false }).roots)).toEqual(["warning object-missing web"]);
    const namesake = toy("web", { reads: [{ name: "db", key: "k" }] }, { namespace: "b" });
    expect(run([...objects, namesake], { complete: false }).roots).toEqual([]);
  });

  it("warns of a typo in partial files only when nothing uses the near name", () => {
    const objects = [secret("radarr-secret", { k: "x" }), reader("web", "radar-secret", "k")];
    expect(brief(run(objects, { complete: false }).roots)).toEqual(["warning object-missing web"]);
    expect(run([...objects, reader("other", "radarr-secret", "k")], { complete: false }).roots).toEqual([]);
  });

  it("reports nothing when it is optional", () => {
    expect(run([toy("web", { reads: [{ name: "db", key: "k", optional: true }] })]).findings).toEqual([]);
  });

  it("takes a key of an open set as unknown", () => {
    const maker = toy("maker", { writes: { name: "db", open: "the store is remote" } });
    expect(brief(run([maker, reader("web", "db", "k")]).findings)).toEqual(["info unverified web"]);
  });

  it("believes a live Secret over an open prediction, and over a producer that writes once", () => {
    for (const writes of [{ open: "remote" }, { mode: "once", keys: ["k"] }]) {
      const { roots } = run([
        toy("maker", { writes: { name: "db", ...writes } }),
        { ...secret("db", { other: "x" }), metadata: { name: "db", namespace: "a", uid: "1" } },
        reader("web", "db", "k"),
      ]);
      expect(brief(roots)).toEqual(["error key-missing web"]);
    }
  });
});

describe("causes", () => {
  const link = (name, from, to) => toy(name, { reads: [{ name: from, key: "k" }], writes: { name: to, keys: ["k"] } });

  it("make a chain of producers one problem, in any order", () => {
    const objects = [reader("web", "two", "k"), link("second", "one", "two"), link("first", "nowhere", "one")];
    const { roots, findings } = run(objects);
    expect(brief(findings)).toEqual(["error object-missing first", "error not-ready second", "error not-ready web"]);
    expect(roots[0].evidence.map(({ text }) => text.split(":")[0])).toEqual([
      "Secret a/nowhere",
      "Toy a/first",
      "Secret a/one",
      "Toy a/second",
      "Secret a/two",
      "Toy a/web",
    ]);
    expect(run(objects.toReversed()).findings).toEqual(findings);
  });

  it("spare the reader of a Secret that a failing producer left behind", () => {
    expect(
      brief(run([link("first", "nowhere", "one"), secret("one", { k: "x" }), reader("web", "one", "k")]).findings),
    ).toEqual(["error object-missing first"]);
  });

  it("leave a failing status as a root only when nothing explains it", () => {
    const status = { failing: "it failed" };
    expect(brief(run([toy("web", {}, { status })]).roots)).toEqual(["error not-ready web"]);
    expect(brief(run([toy("web", { broken: true }, { status })]).roots)).toEqual(["error field-invalid web"]);
  });

  it("find a cycle only where no member exists and the input is complete", () => {
    const ring = [link("left", "one", "two"), link("right", "two", "one"), reader("web", "two", "k")];
    expect(brief(run(ring).roots)).toEqual(["error dependency-cycle left"]);
    expect(run(ring).findings).toHaveLength(3);
    expect(run([...ring, secret("one", { k: "x" })]).findings).toEqual([]);
    expect(run(ring, { complete: false }).findings).toEqual([]);
  });

  it("never form a cycle themselves, even when every member reports a failure", () => {
    const status = { failing: "waiting" };
    const { roots, findings } = run([
      toy("left", { after: ["right"] }, { status }),
      toy("right", { after: ["left"] }, { status }),
    ]);
    expect(brief(roots)).toEqual(["error dependency-cycle left"]);
    expect(findings).toHaveLength(4);
  });

  it("follow a chain of 3,000 without exhausting the stack", () => {
    const chain = Array.from({ length: 3000 }, (_, index) => link(`t${index}`, `s${index}`, `s${index + 1}`));
    expect(brief(run(chain).roots)).toEqual(["error object-missing t0"]);
  });

  it("blame the second of two writers that each insist on owning a Secret", () => {
    const writers = (exclusive) => ["one", "two"].map((name) => toy(name, { writes: { name: "db", exclusive } }));
    expect(brief(run(writers(true)).roots)).toEqual(["error ownership-conflict two"]);
    expect(run(writers(false)).roots).toEqual([]);
  });
});

describe("findings", () => {
  const owned = {
    ownerReferences: [{ apiVersion: "toys.example.com/v1", kind: "Toy", name: "top", controller: true }],
  };
  const spec = { reads: [{ name: "db", key: "pasword" }] };

  it("merge under their highest owner, with one fix for all", () => {
    const { roots } = run([
      secret("db", { password: "x" }),
      toy("a", spec, owned),
      toy("b", spec, owned),
      toy("top", spec),
      toy("stranger", { reads: [{ name: "db", key: "passwrd" }] }),
    ]);
    expect(roots.map(({ resource, affected }) => [resource.name, affected.map(({ name }) => name)])).toEqual([
      ["top", ["a", "b"]],
      ["stranger", []],
    ]);
    expect(roots[0].fixes[0].command.split("\n")).toHaveLength(3);
  });

  it("say when a fix is for only some of the objects that share a cause", () => {
    const describe = ({ kind, name }, world) =>
      kind === "Toy" &&
      world.asker.body.spec.broken &&
      world.report({
        code: "field-invalid",
        subject: "s",
        causeKey: "shared",
        title: "t",
        message: "m",
        fixes: [{ title: `Mend ${name}`, edits: [{ resource: world.asker, op: "remove", path: ["spec", "broken"] }] }],
      });
    const { roots } = run([toy("a", { broken: true }), toy("b", { broken: true })], {
      systems: [{ ...toySystem(), describe }],
    });
    expect(roots).toMatchObject([
      { fixes: [{ status: "simulated", caveat: expect.stringContaining("1 of the 2") }, {}] },
    ]);
  });

  it("keep their ids when values and neighbours change", () => {
    const idWith = (...others) =>
      run([toy("web", spec), ...others]).roots.find(({ resource }) => resource.name === "web").id;
    expect(idWith(secret("db", { password: "one" }))).toBe(
      idWith(toy("x", { broken: true }), secret("db", { password: "two", more: "x" })),
    );
  });

  it("can be silenced by flag or annotation, and are then counted", () => {
    const annotated = toy(
      "one",
      { broken: true },
      { annotations: { "kt-doctor/ignore": "key-missing, field-invalid" } },
    );
    const objects = [annotated, toy("two", { broken: true }), toy("three", { broken: true })];
    const { roots, report } = run(objects, {
      ignore: [{ code: "field-invalid", object: { kind: "TOYS", name: "two" } }],
    });
    expect(brief(roots)).toEqual(["error field-invalid three"]);
    expect(report.summary.ignored).toBe(2);
  });

  it("still show a failing status whose cause is silenced", () => {
    const { roots } = run([toy("web", { broken: true }, { status: { failing: "down" } })], {
      ignore: [{ code: "field-invalid" }],
    });
    expect(brief(roots)).toEqual(["error not-ready web"]);
  });

  it("are narrowed by namespace and name, with their causes elsewhere", () => {
    const objects = [
      toy("maker", { broken: true, writes: { name: "db", keys: ["k"] } }, { namespace: "b" }),
      toy("unrelated", { broken: true }, { namespace: "b" }),
      toy("web", { reads: [{ name: "db", key: "k", namespace: "b" }] }),
      toy("neighbour", { broken: true }),
    ];
    const names = (scope) => run(objects, { scope }).findings.map(({ resource }) => resource.name);
    expect(names({ namespace: "a" })).toEqual(["maker", "web", "neighbour"]);
    expect(names({ focus: { kind: TOY.kind, name: "web" } })).toEqual(["maker", "web"]);
  });

  it("lose only one object's result to a bug in a system", () => {
    const { findings } = run([toy("one", { throws: true }), toy("two", { broken: true })], { allowBugs: true });
    expect(brief(findings)).toEqual(["error field-invalid two", "info unverified one"]);
    expect(findings[1].message).toContain("a bug in kt's Toy checks");
  });
});

describe("yielded objects", () => {
  it("are described in turn, and answer needs", () => {
    const child = toy("child", { applies: [secret("db", { k: "x" }), toy("grandchild", { broken: true })] });
    expect(brief(run([toy("root", { applies: [child] }), reader("web", "db", "k")]).roots)).toEqual([
      "error field-invalid grandchild",
    ]);
  });

  it("give way to a live object of the same name", () => {
    const { roots } = run([
      toy("root", { applies: [secret("db", { k: "x" })] }),
      secret("db", { other: "x" }),
      reader("web", "db", "k"),
    ]);
    expect(brief(roots)).toEqual(["error key-missing web"]);
  });
});

describe("the graph", () => {
  it("has a broken edge from the very key that is missing, whose parent is its Secret", () => {
    const maker = toy("maker", { writes: { name: "db", keys: ["k"] } });
    const graph = run([maker, reader("web", "db", "other"), reader("api", "db", "k")]).diagnosis.graph();
    const into = (name) => outerEdges(graph, `Toy.toys.example.com/a/${name}`, "upstream");
    expect(into("web")).toMatchObject([{ status: "broken", from: { label: "key other", parent: "Secret/a/db" } }]);
    expect(into("api")).toMatchObject([{ status: "ok", from: { label: "key k" } }]);
  });

  it("is walked in both directions, through healthy nodes too", () => {
    const graph = run([
      toy("maker", { writes: { name: "db", keys: ["k"] } }),
      reader("web", "db", "k"),
    ]).diagnosis.graph();
    const walk = (id, direction) =>
      graph
        .edges(id, direction)
        .map((edge) => farEnd(edge, direction))
        .flatMap((link) => [link.kind === "field" ? "field" : link.label, ...walk(link.id, direction)]);
    expect(walk("Toy.toys.example.com/a/maker", "downstream")).toEqual(["Secret a/db", "key k", "field", "Toy a/web"]);
    expect(walk("Toy.toys.example.com/a/web", "upstream")).toEqual(["field", "key k", "Secret a/db", "Toy a/maker"]);
  });
});
