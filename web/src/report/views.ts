// The views, in the order of their tabs.
import { actionsView } from "../actions/view";
import { clusterView } from "../cluster/view";
import type { View } from "../core/view";
import { coresView } from "../cores/view";
import { overviewView } from "../overview/view";
import { sharesView } from "../shares/view";
import { tablesView } from "../tables/view";
import { timelineView } from "../timeline/view";

export const VIEWS: readonly View[] = [
  overviewView,
  clusterView,
  timelineView,
  sharesView,
  coresView,
  actionsView,
  tablesView,
];
