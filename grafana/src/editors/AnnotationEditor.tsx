import { type ComboboxOption, InlineFieldRow } from "@grafana/ui";
import type { Events, Query } from "../types";
import { Choice, type EditorProps, ItemField, StoreField } from "./fields";

const kinds: Array<ComboboxOption<Events>> = [
  { value: "alerts", label: "Alerts" },
  { value: "glitches", label: "Glitches" },
  { value: "pauses", label: "Store pauses" },
];

export function AnnotationEditor({ datasource, query, onChange }: EditorProps) {
  const update = (change: Partial<Query>) => onChange({ events: "alerts", ...query, ...change, queryType: "annotations" });
  const field = { datasource, query, update };
  return (
    <InlineFieldRow>
      <Choice label="Events" options={kinds} value={query.events} onChange={(events) => update({ events })} />
      <StoreField {...field} />
      <ItemField {...field} />
    </InlineFieldRow>
  );
}
