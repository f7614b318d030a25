// This field edits a spreadsheet as text. Staff can type in it, paste cells into it, or upload and download a file.

import { button, make, saveFile } from "./dom";
import { type Field, type FieldContext, typedField } from "./fields";

/** This is SC_MAX_CSV_CONTROL_BYTES. A larger file is not even read, since it may be a clip picked by mistake. */
const MAX_BYTES = 256 * 1024;
/** Excel reads a file as UTF-8 only if it starts with this. */
const BYTE_ORDER_MARK = "\ufeff";

/** A text area holds only line feeds, so it would never equal a text that has carriage returns. */
function withLineFeeds(value: unknown): string {
  return String(value ?? "").replace(/\r\n?/g, "\n");
}

/** Resolves to the file's text, or rejects with an error that staff can act on. */
async function readText(file: File): Promise<string> {
  if (file.size > MAX_BYTES) throw new Error(`“${file.name}” is larger than ${MAX_BYTES / 1024} KiB.`);
  if (file.size === 0) throw new Error(`“${file.name}” is empty.`);
  const bytes = await file.arrayBuffer();
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    if (!text.includes("\0")) return text;
  } catch {
    // The error below names the cause.
  }
  throw new Error(`“${file.name}” is not UTF-8 text. In your spreadsheet, save it as “CSV UTF-8”.`);
}

export function csvField(context: FieldContext): Field {
  const { control, save, refuse } = context;
  const input = Object.assign(make("textarea"), { rows: 10, wrap: "off", spellcheck: false, autocapitalize: "off" });
  const field = typedField(input, context, (text) => text);
  const fill = (text: unknown): void => {
    input.value = withLineFeeds(text);
    input.dispatchEvent(new Event("input"));
  };

  // A file goes through the text area, so that one which is refused can be mended there.
  const upload = (file: File): Promise<void> =>
    readText(file).then(
      (text) => {
        fill(text);
        input.form?.requestSubmit();
      },
      (error: Error) => refuse(error.message),
    );
  const chooser = Object.assign(make("input"), { type: "file", accept: ".csv,.tsv,.txt", hidden: true });
  chooser.addEventListener("change", async () => {
    if (chooser.files?.[0]) await upload(chooser.files[0]);
    chooser.value = "";
  });
  const download = (): void =>
    saveFile(new Blob([BYTE_ORDER_MARK, input.value.replace(/^\ufeff/, "")]), `${control.name}.csv`);
  const reset = async (): Promise<void> => {
    if (confirm(`Discard every change to “${control.label}”?`) && (await save(null))) fill(control.default);
  };
  input.after(
    chooser,
    button("Upload…", () => chooser.click()),
    button("Download", download),
    button(control.default ? "Reset" : "Clear", reset),
  );
  return { element: field.element, show: (value) => field.show(withLineFeeds(value)) };
}
