// Usage: node build.mjs FOLDER
// Bundles the viewer and the console into FOLDER/pages, and writes FOLDER/built.c, the table that the server links, and
// FOLDER/web-licenses.txt for packagers.

import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import zopfli from "@gfx/zopfli";
import { build } from "esbuild";
import { minify } from "terser";
import { domprops } from "./node_modules/terser/tools/domprops.js";

const here = dirname(fileURLToPath(import.meta.url));
const folder = resolve(process.argv[2]);
const pagesFolder = join(folder, "pages");

const PAGES = [
  { name: "viewer", path: "/" },
  { name: "console", path: "/console" },
];
/** These modules are downloaded on first use, by viewer/lazy-module.ts. */
const LAZY_MODULES = { player: "media/player.ts", agent: "viewer/screen-agent.ts" };
const MEDIA_TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".txt": "text/plain" };

// twgl.js wraps its functions in calls at the top level. Unless those are marked as pure, the bundle keeps all that they
// mention, such as the makers of cubes and spheres.
const pureTwglWrappers = {
  name: "pure-twgl-wrappers",
  setup(bundler) {
    bundler.onLoad({ filter: /twgl-full\.module\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(/^const \w+ = (?=[\w$]+\()/gm, "$&/* @__PURE__ */ "),
    }));
  },
};

// A minifier leaves strings alone, so this takes the comments and spare white space out of the shaders' GLSL.
const compactShaders = {
  name: "compact-shaders",
  setup(bundler) {
    const compact = (glsl) => glsl.replace(/\/\/.*/g, "").replace(/\s*([;{}=,*/<>?:()]|[+-] )\s*(?![\s#])/g, "$1");
    bundler.onLoad({ filter: /render.shader\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(/`[^`]*`/g, compact),
      loader: "ts",
    }));
  },
};

function serverVersion() {
  return readFileSync(join(here, "../../shared/version.h"), "utf8").match(/"(\d+\.\d+[^"]*)"/)[1];
}

/**
 * Returns the pattern of the property names that may be shortened: those of the members of our own classes. Only names
 * in camelCase are taken, since the keys of messages and of JSON never are, and none that a browser's own objects have.
 */
function internalNames() {
  const builtIn = new Set(domprops);
  const sources = ["media", "protocol", "render", "session", "viewer"].flatMap((name) =>
    readdirSync(join(here, name))
      .filter((file) => file.endsWith(".ts"))
      .map((file) => readFileSync(join(here, name, file), "utf8")),
  );
  const classes = sources
    .join("\n")
    .match(/^(export )?class [\s\S]*?^}/gm)
    .join("\n");
  const members = classes.matchAll(
    /^(?: {2}| +(?=private|readonly))(?:(?:private|readonly|static|async|get) )*([a-z]{2,}[A-Z]\w*)\b/gm,
  );
  return new RegExp(
    `^(${[...members]
      .map(([, name]) => name)
      .filter((name) => !builtIn.has(name))
      .join("|")})$`,
  );
}

/**
 * Makes one whole file of each entry point. Shared chunks would spare a screen a few hundred bytes, and would cost every
 * phone more requests and a worse ratio of compression.
 */
function bundle(entryPoints, { lazyFiles = {}, ...options }) {
  return build({
    absWorkingDir: here,
    entryPoints,
    entryNames: "[name]-[hash]",
    outdir: pagesFolder,
    bundle: true,
    format: "esm",
    target: ["es2020", "safari15"],
    minify: true,
    mangleProps: internalNames(),
    legalComments: "none", // licenses.txt has them whole.
    define: { SCENECAST_VERSION: JSON.stringify(serverVersion()), SCENECAST_LAZY_FILES: JSON.stringify(lazyFiles) },
    plugins: [pureTwglWrappers, compactShaders],
    metafile: true,
    write: false,
    ...options,
  });
}

function fileMadeFrom(source, outputs) {
  return basename(Object.keys(outputs).find((path) => outputs[path].entryPoint === source));
}

/** The pages hold the lazy modules' file names, so they are bundled last. All must shorten a name in the same way. */
async function bundleAll() {
  const lazyEntries = Object.entries(LAZY_MODULES).map(([name, source]) => ({ in: source, out: name }));
  const pageEntries = PAGES.flatMap(({ name }) =>
    ["main.ts", "style.css"].map((file) => ({ in: `${name}/${file}`, out: name })),
  );
  // Only a run that links all of them together chooses short names that no part uses for something else.
  const { mangleCache } = await bundle([...pageEntries, ...lazyEntries], { mangleCache: {}, splitting: true });
  const lazy = await bundle(lazyEntries, { mangleCache });
  const lazyFiles = lazyEntries.map((entry) => [entry.out, fileMadeFrom(entry.in, lazy.metafile.outputs)]);
  const pages = await bundle(pageEntries, { mangleCache, lazyFiles: Object.fromEntries(lazyFiles) });
  return {
    outputFiles: [...lazy.outputFiles, ...pages.outputFiles],
    outputs: { ...lazy.metafile.outputs, ...pages.metafile.outputs },
  };
}

/** Returns a page's HTML. Its links are relative, so that it works under any sub-path. */
function page(name, outputs) {
  const links = [
    `<link rel="stylesheet" href="${fileMadeFrom(`${name}/style.css`, outputs)}">`,
    `<script type="module" blocking="render" src="${fileMadeFrom(`${name}/main.ts`, outputs)}"></script>`,
  ];
  return readFileSync(join(here, name, "page.html"), "utf8").replace("<!-- files -->", links.join("\n  "));
}

/** Returns the licence of every package that has code in the bundle. */
function licenses(outputs) {
  const used = Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs));
  const names = new Set(used.flatMap((path) => path.match(/node_modules\/((?:@[^/]+\/)?[^/]+)/)?.[1] ?? []));
  return [...names]
    .sort()
    .map((name) => {
      const read = (file) => readFileSync(join(here, "node_modules", name, file), "utf8");
      const { version, license } = JSON.parse(read("package.json"));
      const text = readdirSync(join(here, "node_modules", name)).find((file) => /^licen[cs]e/i.test(file));
      return `${name} ${version} (${license})\n\n${text ? read(text) : ""}`;
    })
    .join(`\n${"-".repeat(80)}\n`);
}

/** Returns the bytes as a C string literal, which compiles many times faster than a list of numbers. */
function literal(bytes) {
  const escaped = bytes
    .toString("latin1")
    .replace(/[^ -~]|["\\?]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return `(const uint8_t *)"${escaped}", ${bytes.length}`;
}

/** Every phone in a crowd downloads the viewer, so Terser and Zopfli each take another 4% off what esbuild and zlib make. */
async function fileOf(path, name, content, immutable) {
  const script =
    extname(name) === ".js" && (await minify(content, { module: true, ecma: 2020, compress: { passes: 2 } })).code;
  const bytes = Buffer.from(script || content);
  return { path, name, bytes, immutable, gzipped: Buffer.from(await zopfli.gzipAsync(bytes, { numiterations: 5 })) };
}

function table(files) {
  const rows = files.map(({ path, name, bytes, gzipped, immutable }) => {
    const type = `${MEDIA_TYPES[extname(name)]}; charset=utf-8`;
    return `{"${path}", "${type}", 200, ${immutable},\n${literal(bytes)},\n${literal(gzipped)}},`;
  });
  return [
    '#include "server/web/table.h"',
    `const sc_web_file sc_web_files[] = {\n${rows.join("\n")}\n};`,
    `const size_t sc_web_file_count = ${files.length};\n`,
  ].join("\n");
}

const { outputFiles, outputs } = await bundleAll();
const files = await Promise.all([
  ...PAGES.map(({ name, path }) => fileOf(path, `${name}.html`, page(name, outputs), false)),
  ...outputFiles.map(({ path, text }) => fileOf(`/${basename(path)}`, basename(path), text, true)),
  fileOf("/licenses.txt", "licenses.txt", licenses(outputs), false),
]);
rmSync(pagesFolder, { recursive: true, force: true });
mkdirSync(pagesFolder, { recursive: true });
for (const { name, bytes, gzipped } of files) {
  writeFileSync(join(pagesFolder, name), bytes);
  writeFileSync(join(pagesFolder, `${name}.gz`), gzipped);
}
writeFileSync(join(folder, "web-licenses.txt"), licenses(outputs));
writeFileSync(join(folder, "built.c"), table(files));
