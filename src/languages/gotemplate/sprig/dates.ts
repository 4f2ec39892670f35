import { Unknown } from "../../../model/data.ts";
import { type Functions, fn, unknowable } from "../functions/define.ts";
import { orDefault } from "../go/failure.ts";
import { giveUp } from "../go/marks.ts";
import { formatDuration, parseDuration } from "../go/time/duration.ts";
import { formatTime } from "../go/time/format.ts";
import { dayOfYear, inZone, type Moment, SECOND, UTC, unixSeconds, wallClock, ZERO_TIME } from "../go/time/moment.ts";
import { parseTime } from "../go/time/parse.ts";
import { GoMap, GoStruct, int, integerOf, type Plain } from "../go/values.ts";
import { spend } from "../limits.ts";
import { atoi } from "./cast.ts";

const CLOCK = "it depends on the clock";
const DATE_ONLY = "2006-01-02";
/** Methods of a time that exist in Go, and give an unknown value here. */
const UNMODELLED =
  "Add AddDate Compare In IsDST ISOWeek Local Location Month Nanosecond Round Sub Truncate UnixMicro Weekday".split(
    " ",
  );
const ROUNDED_UNITS: readonly (readonly [string, bigint])[] = [
  ["y", 365n * 86_400n],
  ["mo", 30n * 86_400n],
  ["d", 86_400n],
  ["h", 3600n],
  ["m", 60n],
  ["s", 1n],
];

class TimeValue extends GoStruct {
  constructor(readonly moment: Moment) {
    const clock = wallClock(moment);
    const text = formatTime(moment, "2006-01-02 15:04:05.999999999 -0700 MST");
    const since = (other: GoStruct): bigint => moment.nanoseconds - momentOf(other).nanoseconds;
    super("time.Time", new GoMap(), {
      text,
      json: formatTime(moment, "2006-01-02T15:04:05.999999999Z07:00"),
      methods: {
        ...Object.fromEntries(UNMODELLED.map((name) => [name, unknowable(["...item"], `${name} is not modelled`)])),
        String: fn([], () => text),
        Format: fn(["string"], (layout) => formatTime(moment, layout)),
        UTC: fn([], () => new TimeValue({ ...moment, ...UTC })),
        Unix: fn([], () => unixSeconds(moment)),
        UnixMilli: fn([], () => moment.nanoseconds / 1_000_000n),
        UnixNano: fn([], () => BigInt.asIntN(64, moment.nanoseconds)),
        Year: fn([], () => int(clock.getUTCFullYear())),
        YearDay: fn([], () => int(dayOfYear(clock))),
        Day: fn([], () => int(clock.getUTCDate())),
        Hour: fn([], () => int(clock.getUTCHours())),
        Minute: fn([], () => int(clock.getUTCMinutes())),
        Second: fn([], () => int(clock.getUTCSeconds())),
        IsZero: fn([], () => moment.nanoseconds === ZERO_TIME.nanoseconds),
        Before: fn(["time"], (other) => since(other) < 0),
        After: fn(["time"], (other) => since(other) > 0),
        Equal: fn(["time"], (other) => since(other) === 0n),
      },
    });
  }
}

/** Sprig takes a time or whole seconds, and the present for anything else, a float too. */
function momentOf(value: Plain): Moment {
  if (value instanceof TimeValue) return value.moment;
  return { nanoseconds: (integerOf(value) ?? giveUp(new Unknown(CLOCK))) * SECOND, ...UTC };
}

function format(layout: string, time: Plain, zone = "Local"): string {
  if (zone !== "Local") spend(50);
  return formatTime(inZone(momentOf(time), zone), layout);
}

function shift(duration: string, time: GoStruct): TimeValue {
  const moment = momentOf(time);
  return new TimeValue({ ...moment, nanoseconds: moment.nanoseconds + parseDuration(duration) });
}

function duration(value: Plain): string {
  const seconds = typeof value === "string" ? atoi(value) : typeof value === "bigint" ? value : 0n;
  return formatDuration(BigInt.asIntN(64, seconds * SECOND));
}

function durationRound(value: Plain): string {
  if (value instanceof TimeValue) giveUp(new Unknown(CLOCK));
  const signed =
    typeof value === "string" ? orDefault(() => parseDuration(value), 0n) : typeof value === "bigint" ? value : 0n;
  const size = signed < 0 ? -signed : signed;
  const [name, seconds] = ROUNDED_UNITS.find(([, unit]) => size > unit * SECOND) ?? [];
  return seconds ? `${size / (seconds * SECOND)}${name}` : "0s";
}

const dateInZone = fn(["string", "any", "string"], format);
const mustDateModify = fn(["string", "time"], shift);
const dateModify = fn(["string", "time"], (by, time) => orDefault<GoStruct>(() => shift(by, time), time));

export const DATES: Functions = {
  now: unknowable([], CLOCK),
  ago: unknowable(["item"], CLOCK),
  date: fn(["string", "any"], (layout, time) => format(layout, time)),
  dateInZone,
  date_in_zone: dateInZone,
  htmlDate: fn(["any"], (time) => format(DATE_ONLY, time)),
  htmlDateInZone: fn(["any", "string"], (time, zone) => format(DATE_ONLY, time, zone)),
  dateModify,
  date_modify: dateModify,
  mustDateModify,
  must_date_modify: mustDateModify,
  toDate: fn(
    ["string", "string"],
    (layout, text) => new TimeValue(orDefault(() => parseTime(layout, text), ZERO_TIME)),
  ),
  mustToDate: fn(["string", "string"], (layout, text) => new TimeValue(parseTime(layout, text))),
  unixEpoch: fn(["time"], (time) => String(unixSeconds(momentOf(time)))),
  duration: fn(["any"], duration),
  durationRound: fn(["any"], durationRound),
};
