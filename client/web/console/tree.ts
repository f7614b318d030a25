import type { Api, NodeReport, Status } from "./api";
import { button, byId, KeyedList, make, type Row, setText } from "./dom";
import { ago, count, size } from "./format";

/** Children are shown this many at a time. */
const PAGE = 50;
/** The server builds the tree between two ticks, so a larger one is fetched only on request, and after a reload. */
const MAX_POLLED_NODES = 1000;

function describeValue(value: unknown): string {
  if (typeof value === "number") return String(Number(value.toFixed(2)));
  return typeof value === "string" ? value : JSON.stringify(value);
}

function summarise(node: NodeReport): string {
  const { kind, text, image, children, running, visible } = node;
  const place = `${Math.round(Number(node.x))}, ${Math.round(Number(node.y))}`;
  return [
    typeof text === "string" && `“${text}”`,
    image,
    kind === "stage" ? size(Number(node.width), Number(node.height)) : place,
    children && `${count(children.length)} inside`,
    running && `${running} running`,
    visible === false && "hidden",
  ]
    .filter(Boolean)
    .join(" · ");
}

function makeProperty([name]: [string, unknown]): Row<[string, unknown]> {
  const value = make("dd");
  return {
    element: make("div", "", make("dt", "", name), value),
    update: ([, now]) => setText(value, describeValue(now)),
  };
}

/** A branch lists siblings. Each is keyed by its name and its index among those of that name, so it stays open. */
class Branch {
  readonly element = make("div");
  private readonly list = make("div");
  private readonly more = button("", () => this.showMore(), "more");
  private readonly rows = new KeyedList<NodeReport>(this.list, ({ kind, name = "" }) => `${kind}/${name}`, makeNode);
  private nodes: NodeReport[] = [];
  private shown = PAGE;

  constructor() {
    this.element.append(this.list, this.more);
  }

  show(nodes: NodeReport[]): void {
    this.nodes = nodes;
    this.rows.show(nodes.slice(0, this.shown));
    this.more.hidden = nodes.length <= this.shown;
    setText(this.more, `Show more of the other ${count(nodes.length - this.shown)}`);
  }

  private showMore(): void {
    this.shown += 4 * PAGE;
    this.show(this.nodes);
  }
}

function makeNode(first: NodeReport): Row<NodeReport> {
  let node = first;
  const [note, table, branch] = [make("small"), make("dl", "properties"), new Branch()];
  const title = make("summary", "", make("span", "kind", node.kind), make("strong", "", node.name ?? ""), note);
  const element = make("details", "node", title, make("div", "inside", table, branch.element));
  const properties = new KeyedList<[string, unknown]>(table, ([name]) => name, makeProperty);
  // Only what is open is built.
  const fill = (): void => {
    if (!element.open) return;
    const { kind, name: _, children = [], ...rest } = node;
    properties.show(kind === "stage" ? [] : Object.entries(rest));
    branch.show(children);
  };
  element.open = node.kind === "stage" && node.name === "main";
  element.addEventListener("toggle", fill);
  const update = (next: NodeReport): void => {
    node = next;
    setText(note, summarise(node));
    fill();
  };
  return { element, update };
}

export class TreePanel {
  private readonly stages = new Branch();
  private fetched: Status | undefined;

  constructor(private readonly api: Api) {
    byId("tree").append(this.stages.element);
    byId("tree-refresh").addEventListener("click", () => {
      this.fetched = undefined;
    });
  }

  async refresh(status: Status): Promise<void> {
    const polled = status.nodes <= MAX_POLLED_NODES;
    if (polled || !this.fetched || this.fetched.reloads !== status.reloads || this.fetched.tick > status.tick) {
      const { stages, truncated } = await this.api.scene();
      this.stages.show(stages);
      byId("tree-truncated").hidden = !truncated;
      this.fetched = status;
    }
    byId("tree-refresh").hidden = byId("tree-age").hidden = polled;
    setText(byId("tree-age"), `not live: fetched ${ago(this.fetched.now, status.now)}`);
  }
}
