import { day } from "../format";

export const cabins = { economy: "Economy", premium_economy: "Premium economy", business: "Business", first: "First" } as const;

export interface Leg {
  origin: string;
  destination: string;
  departure_date_start: string;
  departure_date_end: string;
}

/** A watch on a flight, which the API calls an alert. */
export interface Flight extends Leg {
  alert_id: string;
  status: "active" | "paused" | "triggered" | "expired";
  cabin_class: keyof typeof cabins;
  passengers: number;
  return_date_start: string | null;
  return_date_end: string | null;
  legs: Leg[];
  max_price: number | null;
  currency: string | null;
  current_price: number | null;
  cheapest?: { departure_date: string; return_date: string | null; carrier: string | null };
  better_class: boolean;
  paused: boolean;
  notice: string | null;
}

export interface CalendarDay {
  departure_date: string;
  return_date: string | null;
  price: number;
  carrier: string | null;
  cheapest: boolean;
}

export interface RouteDay {
  date: string;
  min_price: number;
  median_price: number;
}

export interface RoutePrices {
  currency: string | null;
  price_history: RouteDay[];
  trend: "declining" | "stable" | "rising";
  typical_range: { low: number | null; high: number | null };
  advice: { recommendation: "buy" | "wait" | "not_enough_history"; confidence: number | null };
  best_time_to_buy: { min_days_before: number | null; max_days_before: number | null };
  calendar: CalendarDay[];
}

export function isMultiCity(flight: Flight): boolean {
  return flight.legs.length > 1 && !flight.return_date_start;
}

export function routeName(flight: Flight): string {
  if (flight.return_date_start) return `${flight.origin} ⇄ ${flight.destination}`;
  const airports = flight.legs.flatMap((leg) => [leg.origin, leg.destination]);
  return airports.filter((airport, i) => airport !== airports[i - 1]).join(" → ");
}

function dayRange(first: string, last: string): string {
  return new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" }).formatRange(new Date(first), new Date(last));
}

export function tripSummary(flight: Flight): string {
  const dates = flight.legs.map((leg) => dayRange(leg.departure_date_start, leg.departure_date_end));
  const party = flight.passengers > 1 ? ` · ${flight.passengers} passengers` : "";
  return `${dates.join(flight.return_date_start ? ", back " : ", then ")} · ${cabins[flight.cabin_class]}${party}`;
}

export function fareSummary(fare: NonNullable<Flight["cheapest"]>): string {
  const dates = [fare.departure_date, fare.return_date].flatMap((date) => (date ? day(date, { month: "short", day: "numeric" }) : []));
  return dates.join(" to ") + (fare.carrier ? ` with ${fare.carrier}` : "");
}
