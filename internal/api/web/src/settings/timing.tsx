import { useState } from "preact/hooks";
import { send } from "../api";
import { useAction } from "../hooks";
import { useSession } from "../session";
import { Field, type Fields, Form } from "../ui";

export function Timing() {
  const { me, refresh } = useSession();
  const [saved, setSaved] = useState(false);
  const localZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

  async function submit(field: Fields) {
    setSaved(false);
    const [from, to] = [field("from"), field("to")];
    if (!from !== !to) throw new Error("Give both ends of your quiet hours, or neither.");
    await send("PATCH", "/me", {
      time_zone: field("time_zone").trim(),
      quiet_hours: from ? { from, to } : null,
      hourly: Boolean(field("hourly")),
    });
    setSaved(true);
    refresh();
  }
  return (
    <Form action={useAction()} submit={submit} class="card stack">
      <h2>When they come</h2>
      <div class="stack" onInput={() => setSaved(false)}>
        <Field label="Time zone" hint={`Quiet hours and the daily limit follow it. This browser is in ${localZone}.`}>
          <input name="time_zone" list="time-zones" defaultValue={me.time_zone} required />
        </Field>
        <datalist id="time-zones">
          {Intl.supportedValuesOf("timeZone").map((zone) => (
            <option key={zone} value={zone} />
          ))}
        </datalist>
        <div class="fields">
          <Field label="Quiet from" hint="Empty for no quiet hours.">
            <input type="time" name="from" defaultValue={me.quiet_hours?.from ?? ""} />
          </Field>
          <Field label="Quiet until" hint="Deals that still hold come then.">
            <input type="time" name="to" defaultValue={me.quiet_hours?.to ?? ""} />
          </Field>
        </div>
        <label class="check">
          <input type="checkbox" name="hourly" defaultChecked={me.hourly} />
          At most one message an hour
        </label>
      </div>
      <div class="row">
        <button class="primary">Save</button>
        <span class="muted small" role="status">
          {saved && "Saved."}
        </span>
      </div>
    </Form>
  );
}
