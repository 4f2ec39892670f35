import { SECRET_PROVIDER_CLASS } from "../../kit/references/csi-volume.ts";
import type { Project } from "./rules.ts";

export const SECRETS_STORE_CSI: Project = {
  name: "Secrets Store CSI driver",
  version: "1",
  rows: [
    {
      kind: SECRET_PROVIDER_CLASS,
      writes: [
        {
          each: "spec.secretObjects[]",
          nameAt: "secretName",
          keysAt: ["data[].key"],
          typeAt: "type",
          annotationsAt: "annotations",
          mounted: true,
          otherwise: "It writes the Secret only once a pod mounts it as a CSI volume, and none does",
        },
      ],
    },
  ],
};
