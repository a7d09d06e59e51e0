const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?)?$/i;

/**
 * An ISO 8601 date or time, in UTC unless it has an offset. Undefined for any other text. `Date` alone takes a time
 * with no offset as local, 01/02/2027 as January 2, and February 30 as March 2.
 */
export function parseTime(text: string): Date | undefined {
  const [, day, time = "00:00", hours = "+00", minutes = "00"] = ISO_TIME.exec(text.trim()) ?? [];
  const date = new Date(`${day}T${time.replace(",", ".")}${hours}:${minutes}`);
  return Number.isNaN(+date) || !new Date(day!).toISOString().startsWith(day!) ? undefined : date;
}
