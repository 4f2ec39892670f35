import { itemsAt, type JsonObject, stringMapAt, stringsAt } from "../../model/json.ts";
import { GoList, GoMap, GoStruct, type GoValue, stringList } from "../gotemplate/go/values.ts";
import { textOf } from "./chart.ts";
import { nameOf, type PlacedChart } from "./subcharts.ts";

const TEXT_FIELDS = {
  Home: "home",
  Version: "version",
  Description: "description",
  Icon: "icon",
  APIVersion: "apiVersion",
  Condition: "condition",
  Tags: "tags",
  AppVersion: "appVersion",
  KubeVersion: "kubeVersion",
  Type: "type",
};

/** `.Chart`. It is a struct in Helm 3, where `.Chart.name` fails, and a map in Helm 4. */
export function chartValue({ name, chart, off }: PlacedChart, isRoot: boolean, helm: 3 | 4): GoValue {
  const { metadata, dependencies } = chart;
  const record = (type: string, fields: Readonly<Record<string, GoValue>>): GoValue => {
    const map = new GoMap(Object.entries(fields));
    return helm === 4 ? map : new GoStruct(type, map);
  };
  const strings = (items: readonly string[]): GoList => (helm === 4 ? new GoList(items) : stringList(items));
  const texts = (holder: JsonObject, names: Readonly<Record<string, string>>): Record<string, string> =>
    Object.fromEntries(Object.entries(names).map(([field, key]) => [field, textOf(holder[key])]));
  const annotations = new GoMap(Object.entries(stringMapAt(metadata, "annotations")), "map[string]string");
  annotations.nil = metadata.annotations === undefined;
  const maintainers = itemsAt(metadata, "maintainers").map(({ item }) =>
    record("*chart.Maintainer", texts(item, { Name: "name", Email: "email", URL: "url" })),
  );
  const enabled = dependencies
    .filter((dependency) => !off.has(dependency))
    .map((dependency) =>
      record("*chart.Dependency", {
        ...texts(dependency.written, {
          Version: "version",
          Repository: "repository",
          Condition: "condition",
          Alias: "alias",
        }),
        Name: nameOf(dependency),
        Tags: strings(dependency.tags),
        Enabled: true,
        ImportValues: new GoList([]),
      }),
    );
  return record("chart.Metadata", {
    Name: name,
    ...texts({ apiVersion: "v1", ...metadata }, TEXT_FIELDS),
    Sources: strings(stringsAt(metadata, "sources")),
    Keywords: strings(stringsAt(metadata, "keywords")),
    Maintainers: new GoList(maintainers),
    Deprecated: metadata.deprecated === true,
    Annotations: annotations,
    Dependencies: new GoList(enabled),
    IsRoot: isRoot,
  });
}
