import { useState } from "preact/hooks";
import { get, send } from "../api";
import { dateTime } from "../format";
import { useAction, useLoad } from "../hooks";
import { Badge, ErrorNote, Field, type Fields, Form, Loaded } from "../ui";
import { Secret } from "./secret";

interface Token {
  token_id: string;
  name: string;
  session: boolean;
  current: boolean;
  created_at: string;
  expires_at: string | null;
}

export function Tokens() {
  const tokens = useLoad(() => get<{ tokens: Token[] }>("/tokens"), []);
  const [secret, setSecret] = useState<string>();

  async function create(field: Fields, form: HTMLFormElement) {
    setSecret((await send<{ token: string }>("POST", "/tokens", { name: field("name") })).token);
    form.reset();
    tokens.reload();
  }
  return (
    <section class="card stack">
      <h2>Tokens and signed-in browsers</h2>
      <Loaded from={tokens}>
        {({ tokens: all }) => (
          <ul class="list">
            {all.map((token) => (
              <Row key={token.token_id} token={token} onRevoked={tokens.reload} />
            ))}
          </ul>
        )}
      </Loaded>
      <Secret name="token" value={secret} />
      <Form action={useAction()} submit={create}>
        <Field label="Name of a new token" hint="A token lets an app or a script act as you.">
          <input name="name" maxLength={64} required />
        </Field>
        <div>
          <button>Create token</button>
        </div>
      </Form>
    </section>
  );
}

function Row({ token, onRevoked }: { token: Token; onRevoked: () => void }) {
  const action = useAction();
  const revoke = () => action.run(() => send("DELETE", `/tokens/${token.token_id}`).then(onRevoked));
  return (
    <li class="stack close">
      <div class="entry">
        <div>
          <h3>{token.session ? "Browser" : token.name || "Unnamed token"}</h3>
          <p class="muted small">
            Since {dateTime(token.created_at)}
            {token.expires_at && `, until ${dateTime(token.expires_at)}`}
          </p>
        </div>
        {token.current ? (
          <Badge tone="good">This browser</Badge>
        ) : (
          <button class="quiet danger" onClick={() => confirm("Revoke this? Whatever uses it loses access.") && revoke()}>
            Revoke
          </button>
        )}
      </div>
      <ErrorNote error={action.error} />
    </li>
  );
}
