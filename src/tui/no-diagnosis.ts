import type { Diagnosis } from "../model/diagnosis.ts";
import { Gate } from "../model/gate.ts";
import type { Graph } from "../model/graph.ts";

const none = (): never[] => [];
const EMPTY_GRAPH: Graph = {
  nodes: new Map(),
  edges: none,
  parts: none,
  objects: none,
  hasFault: () => false,
  incident: none,
  readership: () => undefined,
};

/** Stands in until something has been read, so that the help and the pickers work from the start. */
export const NO_DIAGNOSIS: Diagnosis = {
  findings: [],
  summary: { objects: 0, errors: 0, warnings: 0, unverified: 0, ignored: 0 },
  wants: [],
  gate: new Gate({ values: none, isName: () => false, fieldsOf: none }),
  focused: [],
  objects: none,
  dumpTime: () => undefined,
  graph: () => EMPTY_GRAPH,
  templates: none,
  panels: none,
  fixFromEdit: () => undefined,
  fixTogether: () => undefined,
};
