export const SECOND = 1_000_000_000n;

/** Go's `time.Time`. */
export interface Moment {
  /** Since 1970. */
  readonly nanoseconds: bigint;
  /** Seconds east of UTC. */
  readonly offset: number;
  /** The zone's abbreviation: empty when it has none, undefined when it is not known here. */
  readonly zone: string | undefined;
}

export const UTC = { offset: 0, zone: "UTC" } as const;
export const ZERO_TIME: Moment = { nanoseconds: -62_135_596_800n * SECOND, ...UTC };

export const MONTHS = "January February March April May June July August September October November December".split(
  " ",
);
export const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

/** The parts of Go's reference time, of which a layout is made. */
export const LAYOUT_PART =
  /(January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|0[1-6]|002|15|2006|[1-5]|_2(?!006)|__2|PM|pm|[-Z]07(?:0000|:00:00|00|:00)?|[.,](?:0+|9+)(?!\d))/;

export function fractionOf({ nanoseconds }: Moment): bigint {
  return ((nanoseconds % SECOND) + SECOND) % SECOND;
}

export function unixSeconds(moment: Moment): bigint {
  return (moment.nanoseconds - fractionOf(moment)) / SECOND;
}

/** A date whose UTC fields read as the moment's clock does. It is invalid beyond the year 275760. */
export function wallClock(moment: Moment): Date {
  return new Date((Number(unixSeconds(moment)) + moment.offset) * 1000);
}

/** The month counts from 1. A day past the month's end runs on into the next. */
export function midnight(year: number, month: number, day: number): Date {
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  return date;
}

export function dayOfYear(clock: Date): number {
  return Math.floor((clock.getTime() - midnight(clock.getUTCFullYear(), 1, 1).getTime()) / 86_400_000) + 1;
}

/** As in Sprig, a zone that does not exist is UTC. So is `Local`, as in nearly every container. */
export function inZone(moment: Moment, name: string): Moment {
  const utc = { ...moment, ...UTC };
  if (name === "UTC" || !/^[A-Z]/.test(name) || name === "Local") return utc;
  const zoneName = (timeZoneName: "longOffset" | "short"): string =>
    new Intl.DateTimeFormat("en-US", { timeZone: name, timeZoneName }).format(wallClock(utc)).split(", ")[1] ?? "";
  try {
    const [, sign, hours = 0, minutes = 0, seconds = 0] =
      /([+-])(\d+):(\d+)(?::(\d+))?/.exec(zoneName("longOffset")) ?? [];
    const offset = (sign === "-" ? -1 : 1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
    const short = zoneName("short");
    return { ...moment, offset, zone: /^[A-Z]+$/.test(short) ? short : undefined };
  } catch {
    return utc;
  }
}
