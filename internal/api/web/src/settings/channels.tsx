import { useState } from "preact/hooks";
import { getAll, send } from "../api";
import { capitalized } from "../format";
import { useAction, useLoad } from "../hooks";
import { Badge, ErrorNote, Loaded } from "../ui";
import { channelNames, type ChannelType, NewChannel } from "./new-channel";

const tones = { active: "good", unconfirmed: "warn", disabled: "bad" } as const;

interface Channel {
  channel_id: string;
  type: ChannelType;
  url?: string;
  address?: string;
  token?: string;
  status: keyof typeof tones;
  disabled_reason: string | null;
}

export function Channels() {
  const channels = useLoad(() => getAll<Channel>("/channels", "channels"), [], 15_000);
  return (
    <section class="card stack">
      <h2>Where messages go</h2>
      <Loaded from={channels}>
        {(all) =>
          all.length === 0 ? (
            <p class="note warn">You have no channel, so no message can reach you. Add one below.</p>
          ) : (
            <ul class="list">
              {all.map((channel) => (
                <Row key={channel.channel_id} channel={channel} onChanged={channels.reload} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <NewChannel onAdded={channels.reload} />
    </section>
  );
}

function destination({ type, url, address, token }: Channel): string | undefined {
  if (type === "web_push") return url && `Through ${new URL(url).host}`;
  return url ?? address ?? `Device ${token?.slice(0, 12)}…`;
}

function Row({ channel, onChanged }: { channel: Channel; onChanged: () => void }) {
  const [done, setDone] = useState<string>();
  const action = useAction();
  const path = `/channels/${channel.channel_id}`;

  // A refusal may mean that the channel has changed meanwhile, so the list is read again either way.
  function perform(work: () => Promise<string | void>) {
    setDone(undefined);
    void action.run(async () => setDone((await work().finally(onChanged)) || undefined));
  }
  async function test() {
    const { result, cause } = await send<{ result: string; cause: string }>("POST", `${path}/test`);
    if (result !== "sent") throw new Error(`The test did not get through: ${cause}`);
    return "The test was sent.";
  }
  async function enable() {
    const { status } = await send<Channel>("PATCH", path, { enabled: true });
    return status === "unconfirmed" ? "A confirmation email is on its way." : undefined;
  }

  return (
    <li class="stack close">
      <div class="row spread">
        <div class="anywhere">
          <h3>
            {channelNames[channel.type]} <Badge tone={tones[channel.status]}>{capitalized(channel.status)}</Badge>
          </h3>
          <p class="muted small">{destination(channel)}</p>
        </div>
        <div class="row" aria-busy={action.busy}>
          {channel.status === "active" ? (
            <button onClick={() => perform(test)}>Send a test</button>
          ) : (
            <button onClick={() => perform(enable)}>{channel.status === "disabled" ? "Enable" : "Send again"}</button>
          )}
          <button class="quiet danger" onClick={() => confirm("Delete this channel?") && perform(() => send("DELETE", path))}>
            Delete
          </button>
        </div>
      </div>
      {channel.status === "unconfirmed" && <p class="small">Follow the link in the confirmation email to start getting messages.</p>}
      {channel.disabled_reason && <p class="small">{capitalized(channel.disabled_reason)}</p>}
      {done && (
        <p class="note good" role="status">
          {done}
        </p>
      )}
      <ErrorNote error={action.error} />
    </li>
  );
}
