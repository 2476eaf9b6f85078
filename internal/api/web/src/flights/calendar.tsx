import { day, dayMs, money } from "../format";
import { type CalendarDay, fareSummary } from "./trip";

const aMonday = Date.UTC(2024, 0, 1);
const weekdays = Array.from({ length: 7 }, (_, i) => day(aMonday + i * dayMs, { weekday: "short" }));

/** Gives a month's dates in weeks from Monday, with null before the first. */
function weeksOf(month: string): (string | null)[][] {
  const first = new Date(`${month}-01`);
  const dates = Array.from({ length: 31 }, (_, i) => new Date(first.getTime() + i * dayMs).toISOString().slice(0, 10));
  const cells = [...Array<null>((first.getUTCDay() + 6) % 7).fill(null), ...dates.filter((date) => date.startsWith(month))];
  return Array.from({ length: Math.ceil(cells.length / 7) }, (_, week) => cells.slice(week * 7, week * 7 + 7));
}

/** A cell has room for about five characters on a phone. */
function shortAmount(price: number): string {
  return price.toLocaleString(undefined, price < 10_000 ? { maximumFractionDigits: 0 } : { notation: "compact" });
}

export function FareCalendar({ fares, currency, target }: { fares: CalendarDay[]; currency: string | null; target: number | null }) {
  const byDate = new Map(fares.map((fare) => [fare.departure_date, fare]));
  const months = [...new Set(fares.map((fare) => fare.departure_date.slice(0, 7)))];

  function cell(date: string | null) {
    if (!date) return <td class="outside" />;
    const number = <small>{Number(date.slice(8))}</small>;
    const fare = byDate.get(date);
    if (!fare) return <td>{number}</td>;
    const tone = fare.cheapest ? "cheapest" : target !== null && fare.price <= target ? "on-target" : "priced";
    const description = `${money(fare.price, currency)}, ${fareSummary(fare)}${fare.cheapest ? ", the cheapest" : ""}`;
    return (
      <td class={tone} title={description} aria-label={description}>
        {number}
        {shortAmount(fare.price)}
      </td>
    );
  }

  return (
    <>
      <div class="calendar">
        {months.map((month) => (
          <table key={month}>
            <caption>{day(`${month}-01`, { month: "long", year: "numeric" })}</caption>
            <thead>
              <tr>
                {weekdays.map((name) => (
                  <th key={name}>{name}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {weeksOf(month).map((week, i) => (
                <tr key={i}>{week.map(cell)}</tr>
              ))}
            </tbody>
          </table>
        ))}
      </div>
      <p class="row muted small">
        <span class="badge cheapest">Cheapest</span>
        {target !== null && <span class="badge good">Meets your target</span>}
        Fares in {currency}, rounded.
      </p>
    </>
  );
}
