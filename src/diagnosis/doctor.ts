import type { Diagnosis, IgnoreRule, Scope } from "../model/diagnosis.ts";
import { Gate } from "../model/gate.ts";
import type { Resource } from "../model/resource.ts";
import { Scrubber } from "../model/scrubber.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { SYSTEMS } from "../systems/index.ts";
import type { System } from "../systems/system.ts";
import { Analysis } from "./analysis.ts";
import { baselineOf, conclude, type Terms } from "./conclude.ts";
import { followReaders } from "./graph/other-readers.ts";
import { Registry } from "./registry.ts";
import { followFocus, wantedIn } from "./scope.ts";
import { Secrets } from "./secrets/inventory.ts";

export interface DoctorOptions {
  readonly scope?: Scope;
  readonly ignore?: readonly IgnoreRule[];
  readonly showSecrets?: boolean;
  /** A run on one object reads only what that needs. With this, it also reads whoever else needs the same. */
  readonly findsReaders?: boolean;
  readonly systems?: readonly System[];
  /** Holds the secret values that earlier doctors have read. */
  readonly scrubber?: Scrubber;
}

/** Changes to these kinds are frequent, and bring no new secret value. */
const BUSY_KINDS = /^(?:Pod|Event|ReplicaSet\.apps)\//;

/** Diagnoses one snapshot again and again, each time recomputing only what read a change. */
export class Doctor {
  /** As in the options. A screen sets it when its graph is first opened. */
  findsReaders: boolean;
  private readonly analysis: Analysis;
  private readonly scope: Scope;
  private readonly scrubber: Scrubber;
  private readonly scrubbed: WeakSet<Resource> = new WeakSet();
  /** Diagnoses the state before a change. */
  private readonly earlier: Doctor | undefined;
  private gate: Gate | undefined;

  constructor(
    private readonly snapshot: Snapshot,
    private readonly options: DoctorOptions = {},
  ) {
    this.scope = options.scope ?? {};
    this.findsReaders = options.findsReaders ?? false;
    this.scrubber = options.scrubber ?? new Scrubber();
    this.analysis = new Analysis(
      snapshot,
      new Registry(options.systems ?? SYSTEMS, snapshot.kinds),
      wantedIn(this.scope, snapshot),
    );
    this.earlier = snapshot.baseline && new Doctor(snapshot.baseline, { ...options, scrubber: this.scrubber });
    snapshot.takeChanges();
    this.analysis.notice({ topics: new Set(), ids: new Set(snapshot.objects.byId.keys()) });
  }

  /** The real time at which the diagnosis may change though the snapshot does not, as when a grace period ends. */
  get nextDeadline(): number | undefined {
    return this.analysis.clock.nextDeadline;
  }

  /**
   * `asked` holds the keys of wants that the source has already been given, and could not answer. `now` is the real
   * time in milliseconds; without it, only a dump's own timestamps show that time has passed.
   */
  diagnose(asked: ReadonlySet<string> = new Set(), now?: number): Diagnosis {
    const { earlier } = this;
    const baseline = earlier && baselineOf(earlier.analysis, earlier.catchUp(asked, now));
    return conclude(this.analysis, this.catchUp(asked, now), baseline);
  }

  private catchUp(asked: ReadonlySet<string>, now: number | undefined): Terms {
    const { analysis } = this;
    const changes = this.snapshot.takeChanges();
    analysis.notice(changes);
    analysis.notice({ topics: new Set(analysis.clock.advance(now, changes.ids.size > 0)), ids: new Set() });
    analysis.settle();
    const focus = followFocus(this.scope, analysis);
    analysis.settle();
    const readerWants = this.findsReaders && focus ? followReaders(focus.objects, this.scope, analysis) : [];
    analysis.settle();
    if (!this.gate || [...changes.ids].some((id) => !BUSY_KINDS.test(id)) || this.snapshot.coverage.readsFiles) {
      this.gate = new Gate(
        new Secrets(() => analysis.store.everything(), analysis.registry, this.scrubbed),
        this.scrubber,
      );
    }
    return {
      scope: this.scope,
      focus: focus && { ...focus, wants: [...focus.wants, ...readerWants] },
      asked,
      ignore: this.options.ignore ?? [],
      gate: this.gate,
      showSecrets: this.options.showSecrets ?? false,
    };
  }
}

/** One run, for a snapshot to which nothing will be added. */
export function diagnoseSnapshot(snapshot: Snapshot, options: DoctorOptions & { now?: number } = {}): Diagnosis {
  return new Doctor(snapshot, options).diagnose(new Set(), options.now);
}
