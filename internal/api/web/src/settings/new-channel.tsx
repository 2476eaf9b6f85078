import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { get, send } from "../api";
import { useAction, useLoad } from "../hooks";
import { Field, type Fields, Form, Loaded, Segments } from "../ui";
import { subscribe } from "./push";
import { Secret } from "./secret";

export const channelNames = {
  web_push: "Browser",
  email: "Email",
  ntfy: "ntfy",
  webhook: "Webhook",
  fcm: "Android app",
  apns: "Apple app",
} as const;

export type ChannelType = keyof typeof channelNames;

interface Offered {
  types: ChannelType[];
  vapid_public_key: string;
}

function fieldsOf(type: ChannelType): ComponentChildren {
  switch (type) {
    case "web_push":
      return <p class="muted small">This browser will ask to show notifications, which then arrive even when the page is closed.</p>;
    case "email":
      return (
        <Field label="Email address">
          <input type="email" name="address" autocomplete="email" required />
        </Field>
      );
    case "ntfy":
      return (
        <>
          <Field label="Topic URL" hint="Anyone who knows an open topic's name can read it, so choose one that is hard to guess.">
            <input type="url" name="url" placeholder="https://ntfy.sh/your-topic" required />
          </Field>
          <Field label="Access token (optional)">
            <input type="password" name="token" autocomplete="off" />
          </Field>
        </>
      );
    case "webhook":
      return (
        <Field label="Webhook URL" hint="It gets each message as signed JSON.">
          <input type="url" name="url" placeholder="https://example.com/hook" required />
        </Field>
      );
    case "fcm":
    case "apns":
      return (
        <Field label="Device token" hint={`The app on your device gets it from ${type === "fcm" ? "FCM" : "APNs"}.`}>
          <input name="token" autocomplete="off" required />
        </Field>
      );
  }
}

export function NewChannel({ onAdded }: { onAdded: () => void }) {
  const offered = useLoad(() => get<Offered>("/channel-types"), []);
  const [chosen, setChosen] = useState<ChannelType>();
  const [secret, setSecret] = useState<string>();

  function added(newSecret: string | undefined) {
    setSecret(newSecret);
    onAdded();
  }
  return (
    <Loaded from={offered}>
      {({ types, vapid_public_key: vapidKey }) => {
        const choices = (Object.keys(channelNames) as ChannelType[]).filter((type) => types.includes(type));
        const type = chosen ?? choices[0] ?? "webhook";
        return (
          <>
            <Secret name="signing secret" value={secret} />
            <h3>Add a channel</h3>
            <div>
              <Segments
                label="Kind of channel"
                options={choices.map((kind) => [kind, channelNames[kind]])}
                value={type}
                onChange={setChosen}
              />
            </div>
            <ChannelForm key={type} type={type} vapidKey={vapidKey} onAdded={added} />
          </>
        );
      }}
    </Loaded>
  );
}

function ChannelForm({ type, vapidKey, onAdded }: { type: ChannelType; vapidKey: string; onAdded: (secret: string | undefined) => void }) {
  async function submit(field: Fields, form: HTMLFormElement) {
    const typed = Object.fromEntries(["url", "address", "token"].map((name) => [name, field(name) || undefined]));
    const subscription = type === "web_push" ? await subscribe(vapidKey) : undefined;
    const created = await send<{ secret?: string }>("POST", "/channels", { type, subscription, ...typed });
    form.reset();
    onAdded(created.secret);
  }
  return (
    <Form action={useAction()} submit={submit}>
      {fieldsOf(type)}
      <div>
        <button class="primary">{type === "web_push" ? "Notify this browser" : "Add channel"}</button>
      </div>
    </Form>
  );
}
