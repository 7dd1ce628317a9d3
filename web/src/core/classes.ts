// The classes of operators, in the order of `enum op_class` in src/recipes/diagnosis/op_class.h.
import { vocabulary } from "./i18n";
import { colour } from "./theme";

export const OP_CLASSES = ["compute", "communication", "fused", "copy", "scheduling", "other"] as const;
export type OpClass = (typeof OP_CLASSES)[number];

export const className: (opClass: OpClass) => string = vocabulary({
  compute: ["Compute", "计算"],
  communication: ["Communication", "通信"],
  fused: ["Fused", "通算融合"],
  copy: ["Copy", "拷贝"],
  scheduling: ["Scheduling", "调度"],
  other: ["Other", "其他"],
});

export function classColour(opClass: OpClass): string {
  return colour(opClass);
}
