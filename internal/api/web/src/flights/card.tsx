import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { send } from "../api";
import { money } from "../format";
import { useAction } from "../hooks";
import { Badge, ErrorNote } from "../ui";
import { EditFlight } from "./forms";
import { fareSummary, type Flight, routeName, tripSummary } from "./trip";

const statuses = {
  active: ["plain", "Watching"],
  triggered: ["good", "Told, still watching"],
  paused: ["warn", "Paused"],
  expired: ["plain", "Expired"],
} as const;

function targetSummary({ max_price: target, current_price: price, currency }: Flight): string {
  if (target === null) return "Any drop";
  if (price === null) return `Target ${money(target, currency)}`;
  return `${price <= target ? "Meets" : "Above"} your target of ${money(target, currency)}`;
}

/** A flight's fare and status, with the ways to change it. */
export function FlightCard(props: { flight: Flight; heading: ComponentChildren; onChanged: () => void; onDeleted: () => void }) {
  const { flight } = props;
  const [editing, setEditing] = useState(false);
  const action = useAction();
  const path = `/alerts/${flight.alert_id}`;
  const [tone, status] = statuses[flight.status];

  const togglePause = () => action.run(() => send("PATCH", path, { paused: !flight.paused }).then(props.onChanged));
  const remove = () => confirm(`Stop watching ${routeName(flight)}?`) && action.run(() => send("DELETE", path).then(props.onDeleted));
  function finishEditing() {
    setEditing(false);
    props.onChanged();
  }

  return (
    <div class="stack close">
      <div class="entry">
        <div>
          <h2>{props.heading}</h2>
          <p class="muted small">{tripSummary(flight)}</p>
        </div>
        <div>
          <p class="price">{money(flight.current_price, flight.currency)}</p>
          <p class="muted small">{flight.cheapest ? fareSummary(flight.cheapest) : "No fare yet"}</p>
        </div>
      </div>
      <div class="row spread">
        <p class="row small">
          <Badge tone={tone}>{status}</Badge>
          {targetSummary(flight)}
        </p>
        <div class="row">
          <button class="quiet" aria-expanded={editing} onClick={() => setEditing(!editing)}>
            Edit
          </button>
          <button class="quiet" onClick={togglePause}>
            {flight.paused ? "Resume" : "Pause"}
          </button>
          <button class="quiet danger" onClick={remove}>
            Delete
          </button>
        </div>
      </div>
      <ErrorNote error={action.error} />
      {editing && <EditFlight flight={flight} onDone={finishEditing} />}
    </div>
  );
}

export function NoProviderNote() {
  return <p class="note warn">No fare provider is set up here, so routes are not searched. Only fares that an admin sends in will show.</p>;
}
