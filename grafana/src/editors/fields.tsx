import type { QueryEditorProps } from "@grafana/data";
import { getTemplateSrv } from "@grafana/runtime";
import { Combobox, type ComboboxOption, InlineField, Input } from "@grafana/ui";
import { useCallback, useId } from "react";
import type { DataSource } from "../datasource";
import type { Query, Settings } from "../types";

export type EditorProps = QueryEditorProps<DataSource, Query, Settings>;

/** FieldProps is what a field needs to show and change its part of a query. */
export interface FieldProps {
  datasource: DataSource;
  query: Query;
  update: (change: Partial<Query>) => void;
}

interface ChoiceProps<T extends string> {
  label: string;
  options: Array<ComboboxOption<T>>;
  value: T | undefined;
  onChange: (value: T) => void;
  allowVariable?: boolean;
}

export function Choice<T extends string>({ label, options, value, onChange, allowVariable }: ChoiceProps<T>) {
  const id = useId();
  return (
    <InlineField label={label}>
      <Combobox id={id} width={30} options={options} value={value} createCustomValue={allowVariable} onChange={(o) => onChange(o.value)} />
    </InlineField>
  );
}

interface TextProps {
  label: string;
  placeholder: string;
  value: string | number | undefined;
  onChange: (value: string) => void;
  type?: "number";
}

/** Text reports on Enter or on leaving the field, so that half-typed values run no query. */
export function Text({ label, placeholder, value = "", onChange, type }: TextProps) {
  const id = useId();
  const report = ({ value: typed }: HTMLInputElement) => {
    if (typed.trim() !== String(value)) {
      onChange(typed.trim());
    }
  };
  return (
    <InlineField label={label}>
      <Input
        key={value}
        id={id}
        type={type}
        width={24}
        placeholder={placeholder}
        defaultValue={value}
        onBlur={(event) => report(event.currentTarget)}
        onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
      />
    </InlineField>
  );
}

export function StoreField({ query, update }: FieldProps) {
  return <Text label="Store" placeholder="All stores" value={query.store} onChange={(store) => update({ store })} />;
}

/** ItemField searches the tracked items and the dashboard's variables. Typed text is taken as ids. */
export function ItemField({ datasource, query, update }: FieldProps) {
  const id = useId();
  const search = useCallback(
    async (text: string): Promise<ComboboxOption[]> => {
      const variables = getTemplateSrv()
        .getVariables()
        .map(({ name }) => ({ value: `$${name}` }))
        .filter(({ value }) => value.includes(text));
      const items = await datasource.searchItems(text, query.store);
      return [...variables, ...items.map(({ text, value }) => ({ label: text, value, description: value }))];
    },
    [datasource, query.store],
  );
  return (
    <InlineField label="Item" tooltip="Search by title, or type a variable or item ids with commas between them">
      <Combobox
        id={id}
        width={50}
        placeholder="Search by title"
        options={search}
        value={query.item || null}
        createCustomValue
        isClearable
        onChange={(option) => update({ item: option?.value })}
      />
    </InlineField>
  );
}
