import { send } from "../api";
import { useAction } from "../hooks";
import { useSession } from "../session";
import { Channels } from "../settings/channels";
import { Timing } from "../settings/timing";
import { Tokens } from "../settings/tokens";
import { Field, type Fields, Form, Page } from "../ui";

export function SettingsPage() {
  return (
    <Page title="Settings">
      <Channels />
      <Timing />
      <Tokens />
      <YourData />
    </Page>
  );
}

function YourData() {
  const { me, refresh } = useSession();
  async function deleteAccount(field: Fields) {
    if (field("name").trim().toLowerCase() !== me.name.toLowerCase()) throw new Error(`That is not your name here. Type “${me.name}”.`);
    await send("DELETE", "/me");
    refresh();
  }
  return (
    <section class="card stack">
      <h2>Your data</h2>
      <p class="small">
        <a href="#/import">Import or export your list of products</a>
      </p>
      <details class="fold">
        <summary>Delete my account</summary>
        <Form action={useAction()} submit={deleteAccount}>
          <Field label={`Type “${me.name}” to confirm`} hint="Your watches, channels, tokens and notifications are deleted for good.">
            <input name="name" autocomplete="off" required />
          </Field>
          <div>
            <button class="danger">Delete my account for good</button>
          </div>
        </Form>
      </details>
    </section>
  );
}
