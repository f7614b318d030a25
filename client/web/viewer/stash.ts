export { TabStorage as Stash } from "./tab-storage";
