// Statuses in the shapes that operators give them. Only the shape is judged, so every kind is a Widget.
import { expect, it } from "vitest";
import { examine } from "../../support/diagnose.ts";
import { manifest } from "../../support/manifests.ts";

/** Each is `Type=Status/Reason: message`. */
const conditions = (...texts) => ({
  conditions: texts.map((text) => {
    const [, type, status, reason, message] = /^(.+?)=(\w+)(?:\/(\w+))?(?:: (.*))?$/.exec(text);
    return { type, status, reason, message };
  }),
});
const rootsOf = (status) => examine([manifest("example.com/v1", "Widget", "shop/w", { spec: {}, status })]).roots;

it.each([
  ["Velero", { phase: "Unavailable", message: "the bucket is gone" }],
  ["Velero", { phase: "FailedValidation", validationErrors: ["the bucket is gone"] }],
  ["ACK", conditions("ACK.Terminal=True: the bucket is gone", "ACK.ResourceSynced=False")],
  [
    "ACK",
    conditions(
      "ACK.Recoverable=True: the bucket is gone",
      "ACK.ResourceSynced=Unknown: Unable to determine if desired resource state matches latest observed state",
    ),
  ],
  ["Percona", { state: "error", message: ["the bucket is gone"] }],
  ["Ansible", conditions("Running=False/Running", "Failure=True/Failed: the bucket is gone", "Successful=False")],
  [
    "kapp",
    {
      ...conditions("ReconcileFailed=True: Deploying: Error (see .status.usefulErrorMessage for details)"),
      usefulErrorMessage: "the bucket is gone",
    },
  ],
  ["Keycloak", conditions("Ready=False", "HasErrors=True: the bucket is gone")],
  ["Infisical", conditions("secrets.infisical.com/ReadyToSyncSecrets=False/Error: the bucket is gone")],
  [
    "Gatekeeper",
    { created: false, byPod: [{ id: "audit", errors: [{ code: "ingest_error", message: "the bucket is gone" }] }] },
  ],
  ["Logging operator", { active: false, problems: ["the bucket is gone"], problemsCount: 1 }],
  ["sops-secrets-operator", { message: "Decryption error: the bucket is gone" }],
  ["KubeDB", { phase: "Critical", message: "the bucket is gone" }],
  [
    "Metal3",
    { operationalStatus: "error", errorMessage: "the bucket is gone", provisioning: { state: "registering" } },
  ],
  ["CloudNativePG", { phase: "Unable to create required cluster objects", phaseReason: "the bucket is gone" }],
  [
    "CloudNativePG",
    {
      phase: "Cluster cannot proceed to reconciliation due to an unknown plugin being required",
      phaseReason: "the bucket is gone",
    },
  ],
  ["Karpenter", conditions("Launched=Unknown/LaunchFailed: the bucket is gone", "Ready=Unknown/ReconcilingDependents")],
  [
    "VolSync",
    {
      ...conditions("Synchronizing=True/SyncInProgress"),
      latestMoverStatus: { result: "Failed", logs: "the bucket is gone" },
    },
  ],
  ["a home-made operator", conditions("Applied=False: failed to apply: the bucket is gone")],
  ["a home-made operator", { ready: false, message: "cannot restore: the bucket is gone" }],
])("quotes the failure of %s in %j", (_, status) => {
  expect(rootsOf(status)).toMatchObject([
    { code: "not-ready", severity: "error", message: expect.stringContaining("the bucket is gone") },
  ]);
});

it.each([
  ["Zalando", "error", { PostgresClusterStatus: "CreateFailed" }],
  ["OLM", "error", { connectionState: { address: "catalog:50051", lastObservedState: "TRANSIENT_FAILURE" } }],
  ["Longhorn", "error", { state: "detached", robustness: "faulted" }],
  ["KubeVirt", "error", { printableStatus: "ErrImagePull", ...conditions("Ready=False/GuestNotRunning") }],
  ["Rook", "warning", { phase: "Ready", ...conditions("Ready=True/ClusterCreated"), ceph: { health: "HEALTH_ERR" } }],
])("gives a status of %s the severity %s", (_, severity, status) => {
  expect(rootsOf(status)).toMatchObject([{ code: "not-ready", severity }]);
});

it.each([
  [
    "RabbitMQ",
    conditions(
      "AllReplicasReady=True/AllPodsAreReady",
      "ClusterAvailable=True",
      "NoWarnings=False/MemoryRequestAndLimitDifferent",
      "ReconcileSuccess=True/Success",
    ),
  ],
  ["OLM", { state: "AtLatestKnown", ...conditions("CatalogSourcesUnhealthy=False/AllCatalogSourcesHealthy") }],
  [
    "Hive",
    conditions(
      "ProvisionFailed=Unknown/Initialized",
      "Unreachable=False/ClusterReachable",
      "Hibernating=False/ResumingOrRunning",
      "Ready=True/Running",
    ),
  ],
  ["KubeVirt", { printableStatus: "Stopped", ...conditions("Ready=False/VMINotExists: VMI does not exist") }],
  ["CDI", { phase: "WaitForFirstConsumer", ...conditions("Bound=False/Pending", "Ready=False", "Running=False") }],
  ["Cluster API", { phase: "Provisioning", ...conditions("Ready=False/WaitingForBootstrapData: 1 of 2 completed") }],
  [
    "Longhorn",
    {
      state: "detached",
      robustness: "unknown",
      ...conditions("Restore=False", "TooManySnapshots=False", "Scheduled=True"),
    },
  ],
  [
    "Longhorn",
    conditions(
      "Ready=True",
      "Multipathd=False/MultipathdIsRunning: multipathd is running with a known issue",
      "KernelModulesLoaded=False/KernelModulesNotLoaded: Kernel modules [dm_crypt] are not loaded",
    ),
  ],
  ["Rook", { phase: "Ready", ceph: { health: "HEALTH_OK", previousHealth: "HEALTH_ERR" } }],
  ["ClickHouse", { status: "Completed", errors: ["failed to reach a host"] }],
  ["Kubeflow", conditions("Created=True/JobCreated", "Running=False/JobRunning", "Succeeded=True/JobSucceeded")],
  ["Kueue", conditions("QuotaReserved=False/Pending: couldn't assign flavors: insufficient quota")],
  ["Kueue", conditions("Admitted=False/NoReservation", "QuotaReserved=False/Pending")],
  ["Knative", conditions("Active=False/NoTraffic", "ContainerHealthy=True", "Ready=True")],
  ["Karpenter", conditions("Ready=True", "Drifted=True/AMIDrift", "Consolidatable=True", "ConsistentStateFound=True")],
  [
    "VolSync",
    {
      ...conditions("Synchronizing=False/WaitingForSchedule"),
      latestMoverStatus: { result: "Successful", logs: "no errors were found" },
    },
  ],
  [
    "Gatekeeper",
    { byPod: [{ id: "audit", enforced: true }], totalViolations: 1, violations: [{ message: "cannot run as root" }] },
  ],
  ["Flink", { lifecycleState: "SUSPENDED", jobManagerDeploymentStatus: "MISSING" }],
  [
    "Argo Rollouts",
    {
      phase: "Paused",
      message: "CanaryPauseStep",
      ...conditions("Healthy=False/RolloutHealthy", "Available=True/AvailableReason"),
    },
  ],
  [
    "Crunchy",
    conditions("PGBackRestReplicaRepoReady=True/StanzaCreated", "ProxyAvailable=True/MinimumReplicasAvailable"),
  ],
  ["sops-secrets-operator", { message: "Healthy" }],
  ["a home-made operator", { message: "12 passed, 0 failed" }],
  ["CloudNativePG", { phase: "Failing over" }],
  [
    "ECK",
    { phase: "Ready", health: "yellow", ...conditions("ElasticsearchIsReachable=True", "ReconciliationComplete=True") },
  ],
  [
    "Kyverno",
    {
      ...conditions("Ready=True/Succeeded"),
      autogen: { rules: [{ validate: { failureAction: "Enforce", message: "cannot use latest" } }] },
    },
  ],
  [
    "Crossplane",
    { ...conditions("Ready=True/Available", "Synced=True/ReconcileSuccess"), atProvider: { state: "failed" } },
  ],
  [
    "Cassandra",
    { cassandraOperatorProgress: "Ready", ...conditions("Healthy=True", "Stopped=False", "Valid=True", "Ready=True") },
  ],
])("finds no fault with %s in %j", (_, status) => expect(rootsOf(status)).toEqual([]));
