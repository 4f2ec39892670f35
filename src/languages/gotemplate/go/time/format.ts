import { Unknown } from "../../../../model/data.ts";
import { spend } from "../../limits.ts";
import { giveUp } from "../marks.ts";
import { dayOfYear, fractionOf, LAYOUT_PART, MONTHS, type Moment, WEEKDAYS, wallClock } from "./moment.ts";

function digits(value: number, width: number, filler = "0"): string {
  return (value < 0 ? "-" : "") + String(Math.abs(value)).padStart(width, filler);
}

const FIELDS: Readonly<Record<string, (clock: Date) => string | undefined>> = {
  2006: (clock) => digits(clock.getUTCFullYear(), 4),
  "06": (clock) => digits(Math.max(0, clock.getUTCFullYear()) % 100, 2),
  January: (clock) => MONTHS[clock.getUTCMonth()],
  Jan: (clock) => MONTHS[clock.getUTCMonth()]?.slice(0, 3),
  Monday: (clock) => WEEKDAYS[clock.getUTCDay()],
  Mon: (clock) => WEEKDAYS[clock.getUTCDay()]?.slice(0, 3),
  _2: (clock) => digits(clock.getUTCDate(), 2, " "),
  __2: (clock) => digits(dayOfYear(clock), 3, " "),
  "002": (clock) => digits(dayOfYear(clock), 3),
  15: (clock) => digits(clock.getUTCHours(), 2),
  PM: (clock) => (clock.getUTCHours() < 12 ? "AM" : "PM"),
  pm: (clock) => (clock.getUTCHours() < 12 ? "am" : "pm"),
};

/** Go's `Time.Format`. */
export function formatTime(moment: Moment, layout: string): string {
  const clock = wallClock(moment);
  if (Number.isNaN(clock.getTime())) giveUp(new Unknown("the date is out of range"));
  spend(layout.length / 4);
  return layout
    .split(LAYOUT_PART)
    .map((part, index) => (index % 2 === 0 ? part : (FIELDS[part]?.(clock) ?? formatPart(moment, clock, part))))
    .join("");
}

function formatPart(moment: Moment, clock: Date, part: string): string {
  const { zone, offset } = moment;
  if (part === "MST")
    return (zone ?? giveUp(new Unknown("the zone's abbreviation is not known here"))) || formatOffset(offset, "-0700");
  if (/^[-Z]/.test(part)) return formatOffset(offset, part);
  if (/^[.,]/.test(part)) {
    const fraction = part.charAt(0) + digits(Number(fractionOf(moment)), 9).slice(0, part.length - 1);
    return part[1] === "9" ? fraction.replace(/[.,]?0*$/, "") : fraction;
  }
  // The reference time counts: month 1, day 2, hour 3, minute 4, second 5.
  const fields = [
    clock.getUTCMonth() + 1,
    clock.getUTCDate(),
    clock.getUTCHours() % 12 || 12,
    clock.getUTCMinutes(),
    clock.getUTCSeconds(),
  ];
  return digits(fields[Number(part) - 1] ?? 0, part.length);
}

function formatOffset(offset: number, part: string): string {
  if (offset === 0 && part[0] === "Z") return "Z";
  const size = Math.abs(offset);
  const fields = [Math.floor(size / 3600), Math.floor(size / 60) % 60, size % 60];
  return (offset < 0 ? "-" : "+") + part.slice(1).replace(/\d\d/g, () => digits(fields.shift() ?? 0, 2));
}
