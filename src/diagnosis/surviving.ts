/** Runs a system's late work for a view. A bug in it costs that part of the view, and not the screen. */
export function surviving<T>(work: () => readonly T[]): readonly T[] {
  try {
    return work();
  } catch {
    return [];
  }
}
