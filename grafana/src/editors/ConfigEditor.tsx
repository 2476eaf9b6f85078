import type { DataSourcePluginOptionsEditorProps } from "@grafana/data";
import { Field, FieldSet, Input, SecretInput, Switch } from "@grafana/ui";
import type { Secrets, Settings } from "../types";

const width = 40;

const textSettings = [
  { key: "address", label: "Address", description: "Host and port of ClickHouse's native protocol", placeholder: "clickhouse:9000" },
  { key: "database", label: "Database", description: "The database that pricetide writes to", placeholder: "pricetide" },
  { key: "username", label: "User", description: "A read-only user is enough", placeholder: "analyst" },
] as const;

export function ConfigEditor({ options, onOptionsChange }: DataSourcePluginOptionsEditorProps<Settings, Secrets>) {
  const { jsonData, secureJsonData, secureJsonFields } = options;
  const update = (change: Settings) => onOptionsChange({ ...options, jsonData: { ...jsonData, ...change } });
  const setPassword = (password: string) =>
    onOptionsChange({ ...options, secureJsonData: { password }, secureJsonFields: { ...secureJsonFields, password: false } });
  return (
    <FieldSet label="ClickHouse">
      {textSettings.map(({ key, label, description, placeholder }) => (
        <Field key={key} label={label} description={description}>
          <Input
            id={`pricetide-${key}`}
            width={width}
            placeholder={placeholder}
            value={jsonData[key] ?? ""}
            onChange={(event) => update({ [key]: event.currentTarget.value.trim() })}
          />
        </Field>
      ))}
      <Field label="Password">
        <SecretInput
          id="pricetide-password"
          width={width}
          isConfigured={Boolean(secureJsonFields.password)}
          value={secureJsonData?.password ?? ""}
          onChange={(event) => setPassword(event.currentTarget.value)}
          onReset={() => setPassword("")}
        />
      </Field>
      <Field label="TLS">
        <Switch id="pricetide-tls" value={jsonData.tls ?? false} onChange={(event) => update({ tls: event.currentTarget.checked })} />
      </Field>
    </FieldSet>
  );
}
