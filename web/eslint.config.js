import js from "@eslint/js";
import typescript from "typescript-eslint";

// Names come from profiles, so nothing is ever parsed as HTML.
const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "Build elements with h(), so that text stays text.",
}));

export default typescript.config(js.configs.recommended, typescript.configs.recommendedTypeChecked, {
  languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: process.cwd() } },
  rules: { eqeqeq: ["error", "smart"], "no-restricted-properties": ["error", ...MARKUP] },
});
