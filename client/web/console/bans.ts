// This list shows the devices that are banned, and lets the operator admit one again.

import type { BanReport } from "./api";
import { button, byId, KeyedList, make, setText } from "./dom";

const MAX_ROWS = 100;

export class BanList {
  private readonly rows: KeyedList<BanReport>;

  constructor(lift: (uid: string) => void) {
    this.rows = new KeyedList<BanReport>(
      byId("bans"),
      ({ uid }) => uid,
      ({ uid }) => {
        const about = make("small");
        const who = make("td", "who", make("strong", "", `Banned device ${uid.slice(0, 8)}`), about);
        const actions = make(
          "td",
          "actions",
          button("Lift ban", () => lift(uid)),
        );
        const update = (ban: BanReport): void =>
          setText(about, `${Math.ceil(ban.seconds_left / 60)} min left · ${ban.reason}`);
        return { element: make("tr", "", who, actions), update };
      },
    );
  }

  show(bans: BanReport[]): void {
    this.rows.show(bans.slice(-MAX_ROWS));
    byId("ban-table").hidden = bans.length === 0;
  }
}
