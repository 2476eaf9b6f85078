// Stands in for the Grafana server: it loads the built module.js with the real packages and answers its requests.
import "./browser";
import { readFileSync } from "node:fs";
import { runInThisContext } from "node:vm";
import * as data from "@grafana/data";
import * as runtime from "@grafana/runtime";
import * as ui from "@grafana/ui";
import * as react from "react";
import * as jsxRuntime from "react/jsx-runtime";
import { of } from "rxjs";
import type { DataSource } from "../datasource";
import type * as entry from "../module";
import type { Settings } from "../types";

const packages: Record<string, unknown> = {
  react,
  "react/jsx-runtime": jsxRuntime,
  "@grafana/data": data,
  "@grafana/runtime": runtime,
  "@grafana/ui": ui,
};

export const bundle = readFileSync("dist/module.js", "utf8");

const define = (names: string[], factory: (...given: unknown[]) => typeof entry) => factory(...names.map((name) => packages[name]));
export const { plugin }: typeof entry = runInThisContext(`(define) => ${bundle}`)(define);

/** requests holds what the plugin has sent to its backend. */
export const requests: runtime.BackendSrvRequest[] = [];

runtime.setBackendSrv({
  fetch(request: runtime.BackendSrvRequest) {
    requests.push(request);
    return of({ data: request.url.endsWith("/resources/items") ? [{ text: "Steel kettle", value: "42" }] : { results: {} } });
  },
} as unknown as runtime.BackendSrv);

runtime.setTemplateSrv({
  getVariables: () => [{ name: "stores" }],
  replace: (text: string, _: unknown, format: string) => text.replace("$stores", format === "csv" ? "a.example,b.example" : "{a,b}"),
} as unknown as runtime.TemplateSrv);

const settings = { uid: "pricetide", type: "pricetide-prices-datasource", jsonData: {} } as data.DataSourceInstanceSettings<Settings>;
export const datasource = new plugin.DataSourceClass(settings) as DataSource;
