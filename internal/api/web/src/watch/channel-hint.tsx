import { getAll } from "../api";
import { useLoad } from "../hooks";

/** Warns that a drop would reach nobody. */
export function ChannelHint() {
  const channels = useLoad(() => getAll<{ status: string }>("/channels", "channels"), []);
  if (!channels.data || channels.data.some(({ status }) => status === "active")) return null;
  return (
    <p class="note">
      You have no working channel, so no message can reach you. <a href="#/settings">Add one in Settings</a>.
    </p>
  );
}
