import { type ApiError, failureOf } from "./api-error.ts";

/** A role may name single objects, so one refusal does not speak for a namespace. */
const REFUSALS_IN_NAMESPACE = 8;
/** Past this many for one resource, each further namespace gets one try. */
const REFUSALS_IN_ALL = 64;

interface Tally {
  refused: number;
  allowed: boolean;
  error?: ApiError;
}

/** Spares the server, and its audit log, thousands of requests that it will forbid: a viewer may read no Secret. */
export class Refusals {
  private readonly tallies = new Map<string, Tally>();

  /** Sends the request, or repeats the refusal that its like have met. */
  async unlessHopeless<T>(resource: string, namespace: string | undefined, request: () => Promise<T>): Promise<T> {
    const inAll = this.tally(resource);
    const here = this.tally(`${resource} ${namespace}`);
    const patience = inAll.refused < REFUSALS_IN_ALL ? REFUSALS_IN_NAMESPACE : 1;
    if (here.error && !here.allowed && here.refused >= patience) throw here.error;
    try {
      const result = await request();
      here.allowed = true;
      return result;
    } catch (thrown) {
      const error = failureOf(thrown);
      if (error.status === 403) {
        here.error = error;
        here.refused++;
        inAll.refused++;
      }
      throw error;
    }
  }

  private tally(key: string): Tally {
    const tally = this.tallies.get(key) ?? { refused: 0, allowed: false };
    this.tallies.set(key, tally);
    return tally;
  }
}
