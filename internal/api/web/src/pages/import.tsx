import { useState } from "preact/hooks";
import { send } from "../api";
import { useAction } from "../hooks";
import { Badge, Field, type Fields, Form, Page } from "../ui";

const outcomes = {
  added: ["good", "Added"],
  exists: ["plain", "Already watched"],
  refused: ["bad", "Refused"],
} as const;

interface Result {
  row: number;
  url: string;
  status: keyof typeof outcomes;
  error: string | null;
}

interface Report {
  results: Result[];
  ignored_columns: string[];
}

export function ImportPage() {
  const [report, setReport] = useState<Report>();
  const action = useAction();

  async function submit(field: Fields, form: HTMLFormElement) {
    setReport(undefined);
    const chooser = form.querySelector<HTMLInputElement>("[type=file]")!;
    const file = chooser.files?.[0];
    const pasted = field("links");
    if (file && pasted.trim()) throw new Error("Import the pasted links and the file one at a time.");
    if (!file && !pasted.trim()) throw new Error("Paste some links, or choose a file.");
    // A file goes as its bytes, since the server knows more encodings than File.text does.
    const bytes = await file?.arrayBuffer().catch(() => {
      chooser.value = "";
      throw new Error("The file has changed or moved since you chose it. Choose it again.");
    });
    const reply = await send<Report>("POST", "/watches/import", new Blob([bytes ?? pasted], { type: "text/csv" }));
    setReport(reply);
    if (reply.results.every((result) => result.status !== "refused")) form.reset();
  }

  const exportLink = (
    <a class="button" href="v1/watches/export" download="watches.csv">
      Export my list
    </a>
  );
  return (
    <Page title="Import a list" actions={exportLink}>
      <Form action={action} submit={submit} class="card stack">
        <Field label="Paste links" hint="One on each line. A target price may follow, after a comma.">
          <textarea name="links" rows={6} placeholder={"https://shop.example/kettle\nhttps://shop.example/tv, 499.99"} />
        </Field>
        <Field label="Or choose a CSV file" hint="With a url column and, if you like, target_price. An exported list works as it is.">
          <input type="file" accept=".csv,.tsv,.txt,text/*" />
        </Field>
        <div>
          <button class="primary">{action.busy ? "Importing…" : "Import"}</button>
        </div>
      </Form>
      {report && <Results {...report} />}
    </Page>
  );
}

function Results({ results, ignored_columns: ignored }: Report) {
  const count = (status: Result["status"]) => results.filter((result) => result.status === status).length;
  return (
    <>
      <p class={count("refused") ? "note warn" : "note good"} role="status">
        {count("added")} added, {count("exists")} already watched, {count("refused")} refused. <a href="#/">See your products</a>
      </p>
      {ignored.length > 0 && <p class="note">These columns were not used: {ignored.join(", ")}.</p>}
      <ul class="list">
        {results.map(({ row, url, status, error }) => (
          <li key={row} class="entry small">
            <div>
              <span class="muted">Row {row}</span> {url}
              {error && <p>{error}</p>}
            </div>
            <Badge tone={outcomes[status][0]}>{outcomes[status][1]}</Badge>
          </li>
        ))}
      </ul>
    </>
  );
}
