// Gives scripts outside client/web its packages, and its TypeScript.

import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const web = new URL("../../client/web/", import.meta.url);

export const webPackage = createRequire(new URL("package.json", web));

/** The exports of the given modules of client/web, compiled for the browsers that the pages are. */
export async function webSource(...modules) {
  const { outputFiles } = await webPackage("esbuild").build({
    stdin: {
      contents: modules.map((module) => `export * from "./${module}";`).join("\n"),
      resolveDir: fileURLToPath(web),
    },
    bundle: true,
    format: "esm",
    target: ["es2020", "safari15"],
    write: false,
  });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`);
}
