// Java's GregorianCalendar in the US: Julian before 15 October 1582, and weeks that start on Sunday.
// A day is a count from 1 January 1970, months count from 0, and the year before 1 is 0.
import { DAY_MS } from '../../time.js';

const FIRST_GREGORIAN_DAY = -141_427;

export function modulo(value: number, divisor: number): number {
  return ((value % divisor) + divisor) % divisor;
}

/** Months and dates past their range carry over. */
export function dayOf(year: number, month: number, date: number): number {
  // In a year that starts in March, the leap day comes last.
  const marchYear = year + Math.floor((month - 2) / 12);
  const sinceMarch = Math.floor((153 * modulo(month - 2, 12) + 2) / 5) + date - 1;
  const julian = marchYear * 365 + Math.floor(marchYear / 4) + sinceMarch - 719_470;
  const gregorian = julian - Math.floor(marchYear / 100) + Math.floor(marchYear / 400) + 2;
  return gregorian >= FIRST_GREGORIAN_DAY ? gregorian : julian;
}

export function dateOf(day: number): { year: number; month: number; date: number } {
  if (day >= FIRST_GREGORIAN_DAY) {
    const date = new Date(day * DAY_MS);
    return { year: date.getUTCFullYear(), month: date.getUTCMonth(), date: date.getUTCDate() };
  }
  let year = Math.floor(day / 365.25) + 1971;
  while (dayOf(year, 0, 1) > day) year--;
  let month = 11;
  while (dayOf(year, month, 1) > day) month--;
  return { year, month, date: day - dayOf(year, month, 1) + 1 };
}

/** 0 for Sunday. */
export function weekdayOf(day: number): number {
  return modulo(day + 4, 7);
}

export function startOfWeek(day: number): number {
  return day - weekdayOf(day);
}
