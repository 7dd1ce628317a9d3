// The views, in the order of their tabs.
import type { View } from "../core/view";
import { tablesView } from "../tables/view";
import { timelineView } from "../timeline/view";

export const VIEWS: readonly View[] = [timelineView, tablesView];
