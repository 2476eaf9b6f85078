import { useState } from "preact/hooks";
import { getAll } from "../api";
import { FlightCard, NoProviderNote } from "../flights/card";
import { AddFlight } from "../flights/forms";
import { type Flight, routeName } from "../flights/trip";
import { useLoad } from "../hooks";
import { navigate } from "../router";
import { Empty, Loaded, Page } from "../ui";

export function FlightsPage() {
  const flights = useLoad(() => getAll<Flight>("/alerts", "alerts"), [], 15_000);
  const [adding, setAdding] = useState(false);
  const add = (
    <button class="primary" aria-expanded={adding} onClick={() => setAdding(!adding)}>
      Add a flight
    </button>
  );
  return (
    <Page title="Flights" actions={add}>
      {adding && <AddFlight onAdded={(flight) => navigate(`/flights/${flight.alert_id}`)} onCancel={() => setAdding(false)} />}
      {flights.data?.[0]?.notice && <NoProviderNote />}
      <Loaded from={flights}>
        {(all) =>
          all.length === 0 ? (
            <Empty title="No flights yet">
              Choose “Add a flight”, give a route and the days you could travel, and hear when the fare drops.
            </Empty>
          ) : (
            <ul class="list">
              {all.map((flight) => (
                <li key={flight.alert_id}>
                  <FlightCard
                    flight={flight}
                    heading={<a href={`#/flights/${flight.alert_id}`}>{routeName(flight)}</a>}
                    onChanged={flights.reload}
                    onDeleted={flights.reload}
                  />
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Page>
  );
}
