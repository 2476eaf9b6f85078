import { useEffect } from "preact/hooks";
import { send } from "../api";
import { useAction } from "../hooks";
import type { Me } from "../types";
import { Field, Form, Page } from "../ui";

interface Props {
  /** The token of the sign-in link that was opened. */
  linked: string | null;
  current: Me | null;
  onSignedIn: () => void;
}

export function SignInPage({ linked, current, onSignedIn }: Props) {
  const action = useAction();

  async function signIn(tokenOrLink: string) {
    await send("POST", "/session", { token: tokenOrLink.trim().replace(/^.*#token=/, "") });
    if (linked) location.replace("#/"); // Takes the token out of the address bar and the Back button.
    onSignedIn();
  }

  // Someone else's link must not swap the account unnoticed, so that takes a click.
  useEffect(() => {
    if (linked && !current) void action.run(() => signIn(linked));
  }, [linked]);

  return (
    <main class="sign-in">
      <p class="brand">
        <img src="assets/icon.svg" alt="" /> pricetide
      </p>
      <div class="card">
        <Page title="Sign in">
          {current && (
            <p class="note warn">
              You are signed in as {current.name}. Use this link only if it is yours, or <a href="#/">stay signed in</a>.
            </p>
          )}
          <Form action={action} submit={(field) => signIn(field("token"))}>
            <Field label="Sign-in link or token">
              <input key={linked} name="token" type="password" autocomplete="current-password" defaultValue={linked ?? ""} required />
            </Field>
            <button class="primary">Sign in</button>
          </Form>
          <p class="muted small">
            No link? Whoever runs this server gets you one with <code>pricetide user link NAME</code>.
          </p>
        </Page>
      </div>
    </main>
  );
}
