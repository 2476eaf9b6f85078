import { useState } from "preact/hooks";
import { get } from "../api";
import { FareCalendar } from "../flights/calendar";
import { FlightCard, NoProviderNote } from "../flights/card";
import { FareHistory } from "../flights/history";
import { type Flight, isMultiCity, routeName, type RoutePrices } from "../flights/trip";
import { capitalized, money, percent } from "../format";
import { useLoad } from "../hooks";
import { navigate } from "../router";
import { Empty, Loaded, Page, Segments } from "../ui";

export function FlightPage({ id }: { id: string }) {
  const watch = useLoad(() => get<Flight>(`/alerts/${encodeURIComponent(id)}`), [id], 10_000);
  return (
    <Page title={watch.data ? routeName(watch.data) : "Flight"}>
      <Loaded from={watch}>
        {(flight) => (
          <>
            {flight.notice && <NoProviderNote />}
            <section class="card">
              <FlightCard flight={flight} heading="Cheapest fare" onChanged={watch.reload} onDeleted={() => navigate("/flights")} />
            </section>
            {isMultiCity(flight) ? <p class="muted">A trip of several legs has no calendar or advice.</p> : <Fares flight={flight} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

const lookbacks = [
  [30, "30 days"],
  [90, "90 days"],
  [365, "Year"],
] as const;

function Fares({ flight }: { flight: Flight }) {
  const [lookback, setLookback] = useState<number>(30);
  const query = {
    departure_start: flight.departure_date_start,
    departure_end: flight.departure_date_end,
    return_start: flight.return_date_start,
    return_end: flight.return_date_end,
    cabin_class: flight.cabin_class,
    passengers: flight.passengers,
    currency: flight.currency,
    lookback_days: lookback,
  };
  const path = `/routes/${flight.origin}/${flight.destination}/prices`;
  const route = useLoad(() => get<RoutePrices>(path, query), [path, flight.current_price, ...Object.values(query)], 30_000);
  return (
    <Loaded from={route}>
      {(prices) =>
        prices.calendar.length + prices.price_history.length === 0 ? (
          <Empty title="No fares for these dates yet">They will show here as they are found. A wider range of dates may find more.</Empty>
        ) : (
          <>
            <Advice prices={prices} />
            {prices.calendar.length > 0 && (
              <section class="card stack">
                <h2>Fares by day of departure</h2>
                <FareCalendar fares={prices.calendar} currency={prices.currency} target={flight.max_price} />
              </section>
            )}
            <section class="card stack">
              <header class="row spread">
                <h2>History</h2>
                <Segments label="Period" options={lookbacks} value={lookback} onChange={setLookback} />
              </header>
              <FareHistory days={prices.price_history} currency={prices.currency} target={flight.max_price} />
            </section>
          </>
        )
      }
    </Loaded>
  );
}

const recommendations = {
  buy: ["good", "Buy now.", "Waiting is not expected to save you money."],
  wait: ["warn", "Wait.", "This fare is expected to get cheaper."],
  not_enough_history: ["plain", "Too early to say.", "Advice needs more history of this route."],
} as const;

function Advice({ prices: { advice, trend, typical_range: typical, best_time_to_buy: best, currency } }: { prices: RoutePrices }) {
  const [tone, verdict, why] = recommendations[advice.recommendation];
  return (
    <section class="card stack">
      <h2>Buy or wait?</h2>
      <p class={`note ${tone}`}>
        <strong>{verdict}</strong> {why} {advice.confidence !== null && `Confidence: ${percent(advice.confidence)}.`}
      </p>
      <dl class="facts">
        <div>
          <dt>Trend</dt>
          <dd>{capitalized(trend)}</dd>
        </div>
        <div>
          <dt>Typical low</dt>
          <dd>
            {typical.low === null
              ? "Not known yet"
              : [...new Set([typical.low, typical.high])].map((fare) => money(fare, currency)).join(" to ")}
          </dd>
        </div>
        <div>
          <dt>Best to buy</dt>
          <dd>{best.min_days_before === null ? "Not known yet" : `${best.min_days_before} to ${best.max_days_before} days ahead`}</dd>
        </div>
      </dl>
    </section>
  );
}
