// Bundles the front end into dist as the AMD module that Grafana loads.
import { cp } from "node:fs/promises";
import { build } from "esbuild";

// Grafana hands these to every plugin. A second copy would not share its React tree or its services.
const external = ["react", "react-dom", "react/jsx-runtime", "rxjs", "@grafana/data", "@grafana/runtime", "@grafana/ui"];
const names = JSON.stringify(external);

await build({
  entryPoints: ["src/module.ts"],
  outfile: "dist/module.js",
  bundle: true,
  target: "es2022",
  external,
  // esbuild has no AMD output, so its CommonJS runs inside a factory that supplies require and module.
  format: "cjs",
  banner: { js: `define(${names}, (...given) => { const module = {}, require = (name) => given[${names}.indexOf(name)];` },
  footer: { js: "return module.exports; });" },
});
await cp("src/plugin.json", "dist/plugin.json");
await cp("src/img", "dist/img", { recursive: true });
