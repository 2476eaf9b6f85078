import { send } from "../api";
import { typedAmount } from "../format";
import { useAction } from "../hooks";
import { Field, type Fields, Form } from "../ui";
import { cabins, type Flight, isMultiCity } from "./trip";

const dateFields = [
  ["departure_date_start", "Leave from"],
  ["departure_date_end", "Leave by"],
  ["return_date_start", "Return from"],
  ["return_date_end", "Return by"],
] as const;

/** A watch cannot change its kind of trip, so one that exists offers only the dates that it has. */
function DateFields({ flight }: { flight?: Flight }) {
  return (
    <div class="fields">
      {dateFields
        .filter(([name]) => !flight || flight[name])
        .map(([name, label], i) => (
          <Field key={name} label={flight || i === 0 ? label : `${label} (optional)`}>
            <input type="date" name={name} defaultValue={flight?.[name] ?? ""} required={Boolean(flight) || i === 0} />
          </Field>
        ))}
    </div>
  );
}

function PriceFields({ flight }: { flight?: Flight }) {
  return (
    <>
      <div class="fields">
        <Field label="Target price" hint="For the whole party. Leave empty for any drop.">
          <input name="max_price" inputMode="decimal" defaultValue={String(flight?.max_price ?? "")} />
        </Field>
        <Field label="Currency" hint="Such as EUR. Leave empty for the default.">
          <input name="currency" class="code" maxLength={3} defaultValue={flight?.currency ?? ""} />
        </Field>
      </div>
      <label class="check">
        <input type="checkbox" name="better_class" defaultChecked={flight?.better_class} />
        Also tell me of a better fare class at the same price
      </label>
    </>
  );
}

function settings(field: Fields) {
  return {
    ...Object.fromEntries(dateFields.map(([name]) => [name, field(name) || undefined])),
    max_price: typedAmount(field("max_price")),
    currency: field("currency").trim() || null,
    better_class: Boolean(field("better_class")),
  };
}

function Buttons({ submit, onCancel }: { submit: string; onCancel: () => void }) {
  return (
    <div class="row">
      <button class="primary">{submit}</button>
      <button type="button" class="quiet" onClick={onCancel}>
        Cancel
      </button>
    </div>
  );
}

export function AddFlight({ onAdded, onCancel }: { onAdded: (flight: Flight) => void; onCancel: () => void }) {
  async function submit(field: Fields) {
    const trip = {
      origin: field("origin"),
      destination: field("destination"),
      cabin_class: field("cabin_class"),
      passengers: Number(field("passengers")),
    };
    onAdded(await send<Flight>("POST", "/alerts", { ...trip, ...settings(field) }));
  }
  return (
    <Form action={useAction()} submit={submit} class="card stack">
      <div class="fields">
        <Field label="From" hint="Airport or city code">
          <input name="origin" class="code" placeholder="LIS" maxLength={3} required />
        </Field>
        <Field label="To" hint="Airport or city code">
          <input name="destination" class="code" placeholder="FCO" maxLength={3} required />
        </Field>
        <Field label="Cabin">
          <select name="cabin_class">
            {Object.entries(cabins).map(([cabin, name]) => (
              <option key={cabin} value={cabin}>
                {name}
              </option>
            ))}
          </select>
        </Field>
        <Field label="Passengers">
          <input type="number" name="passengers" min={1} max={9} defaultValue="1" required />
        </Field>
      </div>
      <DateFields />
      <PriceFields />
      <Buttons submit="Watch this flight" onCancel={onCancel} />
    </Form>
  );
}

export function EditFlight({ flight, onDone }: { flight: Flight; onDone: () => void }) {
  return (
    <Form action={useAction()} submit={(field) => send("PATCH", `/alerts/${flight.alert_id}`, settings(field)).then(onDone)}>
      {!isMultiCity(flight) && <DateFields flight={flight} />}
      <PriceFields flight={flight} />
      <Buttons submit="Save" onCancel={onDone} />
    </Form>
  );
}
