// The views, in the order of their tabs.
import type { View } from "../core/view";
import { tablesView } from "../tables/view";

export const VIEWS: readonly View[] = [tablesView];
