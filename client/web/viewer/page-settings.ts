import type { PageDetails } from "../protocol/messages";
import { StoredText } from "./storage";
import { DEFAULT_WORDING, type Wording } from "./wording";

const storedPage = new StoredText("localStorage", "page");

function recallPage(): Partial<PageDetails> {
  try {
    return { ...JSON.parse(storedPage.read() ?? "{}") };
  } catch {
    return {};
  }
}

/** Applies sc.page to the document. The last page is remembered, since some notices show before any server is heard. */
export class PageSettings {
  wording: Wording = DEFAULT_WORDING;
  private readonly defaultTitle = document.title;
  private applied: PageDetails | undefined | "remembered" = "remembered";

  constructor() {
    this.apply(recallPage());
  }

  /** Follows a server that has shown its first picture. No page means that its scene has set none. */
  follow(page: PageDetails | undefined): void {
    if (page === this.applied) return;
    this.applied = page;
    storedPage.write(JSON.stringify(page ?? {}));
    this.apply(page ?? {});
  }

  private apply({ title, icon, color, lang, messages }: Partial<PageDetails>): void {
    this.wording = { ...DEFAULT_WORDING, ...messages };
    document.title = title || this.defaultTitle;
    document.documentElement.lang = lang || "en";
    document.documentElement.style.setProperty("--page-color", color || "#000");
    document.querySelector("meta[name=theme-color]")?.setAttribute("content", color || "#000000");
    document.querySelector("link[rel=icon]")?.setAttribute("href", icon ? `assets/${icon}` : "data:,");
  }
}
